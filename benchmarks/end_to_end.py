"""The end-to-end model beside the pipeline on the same recogniser: time, memory, scores and names.

Each system runs in a process of its own, start-up included.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from decoding import accuracy, measured

import speechner
from speechner.scoring.significance import paired_test


def names_in(path):
    """The people and places at any depth, each by its recording, its family and its last word."""
    return Counter(
        (line.id, node.label.partition(".")[0], line.words[node.stop - 1].text.lower())
        for line in speechner.read_manifest(path)
        for node, _ in line.transcript.nodes()
        if node.label.startswith(("pers.ind", "loc."))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a manifest with references, or a folder of recordings")
    parser.add_argument("--model", default="end-to-end")
    parser.add_argument("--keep", type=Path, help="write the results in this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source, folder = arguments.source, arguments.keep or Path(scratch)
        found = {name: folder / f"{name}.jsonl" for name in ("pipeline", "end-to-end")}
        report = {
            "pipeline": measured(source, "parakeet", found["pipeline"]),
            "end-to-end": measured(source, None, found["end-to-end"], arguments.model),
        }
        theirs, ours = map(names_in, found.values())
        counts = {"both": ours & theirs, "pipeline_only": theirs - ours, "end_to_end_only": ours - theirs}
        report["people_and_places"] = {name: count.total() for name, count in counts.items()}
        report["words_different"] = accuracy(*found.values(), "fr")["wer"]
        if source.suffix == ".jsonl":
            for name, path in found.items():
                report[name] |= accuracy(source, path, "fr")
            scores = [speechner.score(source, path, language="fr") for path in found.values()]
            report["paired"] = {metric: paired_test(*scores, metric).to_dict() for metric in ("ser", "wer")}
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
