"""How many values are right, absent or wrong, from plain text through the shipped tagger and its rules."""

import argparse
import re
from collections import Counter
from pathlib import Path

from personal_data import spans_in

import speechner
from speechner.annotation.tokens import from_text
from speechner.corpora.manifest import Utterance

DATE = "2024-03-14"
MARK = re.compile(r"\[([^=\]]+)=([^\]]*)\]")


def read_sentence(line, give_language):
    """The line to tag, and each marked range of its characters with the value that it should have."""
    language, marked = line.split(" ", 1)
    text = MARK.sub(r"\1", marked)
    expected = []
    for mark in MARK.finditer(marked):
        start = len(MARK.sub(r"\1", marked[: mark.start()]))
        expected.append((range(start, start + len(mark[1])), mark[2]))
    return Utterance(language, from_text(text, language if give_language else None)).dated(DATE), expected


def values_over(entities, first, stop):
    """The values of the outermost entities that have one, and share a word with a stretch."""
    for entity in entities:
        if entity.first < stop and first < entity.stop:
            if entity.value:
                yield "|".join(filter(None, (entity.value, entity.unit)))
            else:
                yield from values_over(entity.children, first, stop)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, nargs="?", default=Path(__file__).with_suffix(".txt"))
    parser.add_argument("--no-language", action="store_true", help="do not say which language a line is in")
    arguments = parser.parse_args()
    lines = [line for line in arguments.sentences.read_text("utf-8").splitlines() if line[:1] not in "#"]
    sentences = [read_sentence(line, not arguments.no_language) for line in lines]
    results = speechner.load().tag_all(line for line, _ in sentences)
    counts = {}
    for result, (_, expected) in zip(results, sentences, strict=True):
        spans = spans_in(result.text, result.words)
        for marked, value in expected:
            words = [index for index, (at, _) in enumerate(spans) if at in marked]
            found = list(values_over(result.transcript.entities, words[0], words[-1] + 1))
            outcome = "right" if set(found) == {value} - {""} else "wrong" if found else "absent"
            for name in (result.id, "all"):
                counts.setdefault(name, Counter())[outcome] += 1
            if outcome != "right":
                print(f"{outcome}: {found} for {value or 'none'} in {result.tagged}")
    for name, own in sorted(counts.items()):
        print(
            f"{name}: {own['right']} right of {own.total()} ({own['right'] / own.total():.1%}), "
            f"{own['absent']} absent, {own['wrong']} wrong"
        )


if __name__ == "__main__":
    main()
