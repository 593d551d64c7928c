"""How well `--init shipped` learns a label from ten lines, and how many other trees it changes."""

import argparse
import tempfile
import time
import tomllib
from dataclasses import replace
from pathlib import Path

from speechner.annotation.inline import from_inline
from speechner.annotation.offsets import to_offsets
from speechner.annotation.tokens import from_text
from speechner.settings import validated
from speechner.tagging.catalogue import SHIPPED_TAGGER, TRANSFORMER, TaggerSettings, train_tagger
from speechner.tagging.kinds import load_tagger
from speechner.tagging.transformer.settings import ADAPTING


def read_cases():
    """Each label, with its lines to learn from and its lines to find."""
    for label, case in tomllib.loads(Path(__file__).with_name("new_labels.toml").read_text("utf-8")).items():
        tagged = (
            case[part].replace("{", f" <{label}> ").replace("}", f" </{label}> ")
            for part in ("train", "test")
        )
        yield (
            label,
            *(
                [replace(from_inline(line), language=case["language"]) for line in text.splitlines()]
                for text in tagged
            ),
        )


def count_found(label, references, found):
    """The entities that are found in part, and those found exactly."""
    partly = exactly = 0
    for reference, line in zip(references, found, strict=True):
        (wanted,) = to_offsets(reference)
        spans = [(start, end) for name, start, end in to_offsets(line) if name == label]
        partly += any(start < wanted[2] and wanted[1] < end for start, end in spans)
        exactly += wanted[1:] in spans
    return partly, exactly


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", type=Path, nargs="+", help="text files of other sentences, one a line")
    parser.add_argument("--model", type=Path, default=SHIPPED_TAGGER)
    arguments = parser.parse_args()
    others = [from_text(line) for path in arguments.others for line in path.read_text("utf-8").splitlines()]
    before = list(map(to_offsets, load_tagger(arguments.model).tag(others)))
    settings = validated(TaggerSettings, {"transformer": ADAPTING})
    for label, train, test in read_cases():
        start = time.process_time()
        with tempfile.TemporaryDirectory() as workdir:
            tagger = train_tagger(TRANSFORMER, train, [], settings, Path(workdir), init=arguments.model)
        seconds = time.process_time() - start
        partly, exactly = count_found(label, test, tagger.tag(test))
        changed = sum(to_offsets(line) != old for line, old in zip(tagger.tag(others), before, strict=True))
        print(
            f"{label}: {partly} of {len(test)} found, {exactly} exactly; "
            f"{changed} of {len(others)} other trees changed; {seconds:.0f} processor seconds"
        )


if __name__ == "__main__":
    main()
