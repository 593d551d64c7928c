"""The text that the model learns from: the `french` recipe's labelled sentences, and plain text."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.experiments.french.sources import SOURCES, parliament
from speechner.experiments.french.standoff import sentence_key

PARLIAMENT = "parliament"
# Longer sentences are mostly lists and tables.
_MAX_WORDS = 70

PLAIN_SOURCES: dict[str, Callable[[Path], Iterable[Transcript]]] = {
    **SOURCES,
    PARLIAMENT: partial(parliament, "fr"),
}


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
