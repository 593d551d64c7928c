"""What `redact --types pers` leaves: of the names in FENEC's text, and in Common Voice clips."""

import argparse
import tempfile
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import speechner
from speechner.annotation.quaero import belongs_to
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Word, concatenate
from speechner.audio.masking import write_masked
from speechner.corpora.brat import read_brat
from speechner.corpora.manifest import Utterance
from speechner.redaction.plan import plan_redaction

MARGIN = 0.1


def on_text(system, folder):
    """A name is a capitalised word of a `pers.ind`. Each document stands for one recording."""
    names = masked = others = spared = 0
    for path in sorted(folder.glob("*.ann")):
        references = read_brat(path.with_suffix(".txt"))
        found = concatenate(
            [line.transcript for line in system.tag_all(Utterance("", item) for item in references)]
        )
        words = tuple(Word(word.text, rank, rank + 1) for rank, word in enumerate(found.words))
        (masks,) = plan_redaction([Utterance(path.stem, replace(found, words=words))], ["pers"], 0).masks
        nodes = [node for node, _ in concatenate(references).nodes() if belongs_to(node.label, "pers")]
        named = {
            at
            for node in nodes
            if node.label == "pers.ind"
            for at in range(*node.span)
            if words[at].text[0].isupper()
        }
        rest = set(range(len(words))) - {at for node in nodes for at in range(*node.span)}
        names, masked = names + len(named), masked + sum(bool(masks[at]) for at in named)
        others, spared = others + len(rest), spared + sum(not masks[at] for at in rest)
    print(f"FENEC: {masked} of {names} words of names are masked; {spared} of {others} others are kept")


def said(words):
    return [word.text.lower() for word in words if not is_punctuation(word.text)]


def on_speech(system, manifest, earlier):
    """Each clip with a surname is masked and decoded again."""
    surnames = masked_in_text = heard_again = kept = kept_again = 0
    for line in speechner.read_manifest(manifest):
        names = [
            node
            for root in line.entities
            if root.label[:4] == "pers"
            for node in root.walk()
            if node.label == "name.last"
        ]
        if not names:
            continue
        first = next(system.tag_all([earlier[line.id]])) if line.id in earlier else system.decode(line.audio)
        plan = plan_redaction([first], ["pers"], MARGIN)
        with tempfile.TemporaryDirectory() as folder:
            write_masked(line.audio, path := Path(folder) / "masked.flac", plan.stretches, False, MARGIN)
            again = system.decode(path)
        rest = said(word for word, mask in zip(first.words, plan.masks[0], strict=True) if not mask)
        for name in (node.text.split()[-1].lower() for node in names):
            surnames += 1
            masked_in_text += not get_close_matches(name, rest, 1, 0.7)
            heard_again += bool(get_close_matches(name, said(again.words), 1, 0.7))
        kept, kept_again = kept + len(rest), kept_again + sum(word in said(again.words) for word in rest)
        print(f"  {line.text}\n  {plan.text.strip()}\n  {again.text}\n", flush=True)
    print(
        f"Common Voice: of {surnames} surnames, {masked_in_text} are gone from the transcript "
        f"and {heard_again} are heard again; {kept_again} of the {kept} other words are heard again"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that holds fenec/ and commonvoice-fr/")
    parser.add_argument(
        "--results", type=Path, help="the output of `decode` on the clips, to save decoding them"
    )
    parser.add_argument("--only", choices=["text", "speech"])
    parser.add_argument("--asr", help="the recogniser, as for `speechner decode`")
    arguments = parser.parse_args()
    system = speechner.load(language="fr", asr=arguments.asr)
    if arguments.only != "speech":
        on_text(system, arguments.corpus / "fenec")
    if arguments.only != "text":
        earlier = (
            {line.id: line for line in speechner.read_manifest(arguments.results)}
            if arguments.results
            else {}
        )
        on_speech(system, arguments.corpus / "commonvoice-fr/manifest.jsonl", earlier)


if __name__ == "__main__":
    main()
