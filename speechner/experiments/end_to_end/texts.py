"""The text that the model learns from: the `french` recipe's labelled sentences, and plain text."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.experiments.french.sources import SOURCES
from speechner.experiments.french.standoff import sentence_key
from speechner.storage.text import numbered_lines, read_text

PARLIAMENT = "parliament"
# Longer sentences are mostly lists and tables.
_MAX_WORDS = 70


def _parliament(folder: Path) -> Iterator[Transcript]:
    return (from_text(line) for _, line in numbered_lines(read_text(folder / "fr-text.txt")))


PLAIN_SOURCES: dict[str, Callable[[Path], Iterator[Transcript]]] = {**SOURCES, PARLIAMENT: _parliament}


def letters_of(transcript: Transcript) -> str:
    """What two copies of a sentence share, whatever their case and punctuation."""
    return "".join(filter(str.isalnum, "".join(transcript.tokens).lower()))


def plain_sentences(
    folders: Mapping[str, Path], limits: Mapping[str, int], barred: Container[str]
) -> dict[str, Transcript]:
    """Distinct sentences by key, up to the limit of each source. `barred` holds `letters_of` others.

    Within a source they are drawn in the order of their keys, which is as good as random.
    """
    chosen: dict[str, Transcript] = {}
    seen: set[str] = set()
    for source, folder in folders.items():
        own = {}
        for sentence in PLAIN_SOURCES[source](folder):
            letters = letters_of(sentence)
            if letters and len(sentence.words) <= _MAX_WORDS and letters not in seen:
                seen.add(letters)
                if letters not in barred:
                    own[sentence_key(sentence)] = replace(sentence, entities=(), unannotated=frozenset())
        chosen |= {key: own[key] for key in sorted(own)[: limits[source]]}
    return chosen
