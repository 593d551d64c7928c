"""A tagger's scores on FENEC, Common Voice and the European Parliament, alone or paired with another's."""

import argparse
from pathlib import Path

import numpy as np

from speechner.annotation.transcript import Entity
from speechner.experiments.french.dev_sets import dev_sets, scored_row, tagged
from speechner.experiments.french.parliament import parliament_counts, read_parliament
from speechner.scoring.bootstrap import RESAMPLES, interval
from speechner.scoring.report import score_corpus
from speechner.scoring.significance import from_resamples, paired_test
from speechner.tagging.catalogue import SHIPPED_TAGGER
from speechner.tagging.transformer.tagger import TransformerTagger


class BertPeer:
    """`dslim/bert-base-NER`, an English tagger of persons, places and organisations."""

    LABELS = (("PER", "pers.ind"), ("LOC", "loc"), ("ORG", "org"))

    def __init__(self):
        from transformers import pipeline

        self.pipeline = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="first", device="cpu")

    def tag(self, transcripts):
        return list(map(self.tag_one, transcripts))

    def tag_one(self, line):
        labels, roots = dict(self.LABELS), []
        ends = np.cumsum([len(word.text) + (at > 0 and not word.glued) for at, word in enumerate(line.words)])
        for item in self.pipeline(line.text):
            first = max(int(np.searchsorted(ends, item["start"], "right")), roots[-1].stop if roots else 0)
            stop = int(np.searchsorted(ends, item["end"])) + 1
            if item["entity_group"] in labels and first < stop:
                roots.append(Entity(labels[item["entity_group"]], first, stop))
        return line.with_entities(roots)


def described(test):
    low, high = test.interval
    return f"{test.difference:+.1f} ({low:+.1f} to {high:+.1f}), p = {test.p_value:.3f}"


def report_ser(corpus, tagger, other):
    for name, lines, level in dev_sets(corpus):
        found = tagged(tagger, lines)
        row = scored_row(name, lines, found, level)
        low, high = row["ser_interval"]
        print(
            f"{name}: SER {row['ser']:.1f} ({low:.1f} to {high:.1f}) on {row['slots']} slots, "
            f"F1 {row['f1']:.1f}, overlap F1 {row['overlap_f1']:.1f}"
        )
        if other:
            before, after = (score_corpus(lines, side, level=level) for side in (tagged(other, lines), found))
            print(f"  the other: SER {before.ser:.1f}; difference {described(paired_test(before, after))}")


def f1_and_resamples(counts):
    """The same lines are drawn for every tagger, which pairs their resamples."""
    draws = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    correct, expected, predicted = np.vstack([counts.sum(axis=0), counts[draws].sum(axis=1)]).T
    scores = 200 * correct / (expected + predicted)
    return scores[0], scores[1:]


def report_parliament(path, tagger, others):
    lines = read_parliament(path)
    counts = np.array(parliament_counts(lines, tagged(tagger, lines)))
    f1, resampled = f1_and_resamples(counts)
    low, high = interval(resampled.tolist())
    correct, expected, predicted = counts.sum(axis=0)
    print(
        f"parliament {path.stem}: overlap F1 {f1:.1f} ({low:.1f} to {high:.1f}) on {expected} entities, "
        f"precision {100 * correct / predicted:.1f}, recall {100 * correct / expected:.1f}"
    )
    for name, other in others.items():
        theirs = np.array(parliament_counts(lines, tagged(other, lines)))
        before, earlier = f1_and_resamples(theirs)
        test = from_resamples(
            f1 - before, (resampled - earlier).tolist(), (counts != theirs).any(axis=1).sum()
        )
        print(f"  {name}: overlap F1 {before:.1f}; difference {described(test)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, help="holds fenec/, commonvoice-fr/, commonvoice-en/, parliament/"
    )
    parser.add_argument("--model", type=Path, default=SHIPPED_TAGGER)
    parser.add_argument(
        "--precision", choices=["mixed-int8", "int8", "float32"], help="instead of the model's own"
    )
    parser.add_argument("--against", type=Path, metavar="DIR", help="another tagger, for paired tests")
    parser.add_argument(
        "--peer", action="store_true", help="also run dslim/bert-base-NER on the English debates"
    )
    arguments = parser.parse_args()
    tagger = TransformerTagger.load(arguments.model, "cpu")
    if arguments.precision:
        tagger.description["precision_on_cpu"] = arguments.precision
    other = arguments.against and TransformerTagger.load(arguments.against, "cpu")
    report_ser(arguments.corpus, tagger, other)
    for path in sorted(arguments.corpus.glob("parliament/*-dev.jsonl")):
        others = {"the other": other} if other else {}
        if arguments.peer and path.name.startswith("en"):
            others["dslim/bert-base-NER"] = BertPeer()
        report_parliament(path, tagger, others)


if __name__ == "__main__":
    main()
