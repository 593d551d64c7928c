"""The sentences that a language model learns from, out of manifests and text files."""

import re
from collections.abc import Iterator
from pathlib import Path

from speechner.annotation.inline import from_inline
from speechner.annotation.targets import Level, at_level
from speechner.annotation.transcript import AnnotationError, Transcript
from speechner.corpora.manifest import MANIFEST_SUFFIXES, read_manifest
from speechner.errors import SpeechnerError
from speechner.languages.spoken import spoken_form
from speechner.lm.words import RESERVED_WORDS, lm_words
from speechner.storage.text import numbered_lines, read_text


def read_sentences(path: Path, level: Level = "full", language: str | None = None) -> Iterator[list[str]]:
    """The LM words of each line that has some. `language` overrides a manifest's."""
    is_manifest = path.suffix.lower() in MANIFEST_SUFFIXES
    for transcript in (line.transcript for line in read_manifest(path)) if is_manifest else _read_lines(path):
        if words := to_sentence(transcript, level, language):
            yield words


def to_sentence(transcript: Transcript, level: Level = "full", language: str | None = None) -> list[str]:
    """The spoken form, with no tags (`words`), with those of types (`types`), or with all."""
    spoken = spoken_form(_without_markers(transcript), language or transcript.language)
    return lm_words(at_level(spoken, level))


def _read_lines(path: Path) -> Iterator[Transcript]:
    for number, line in numbered_lines(read_text(path)):
        try:
            # Text prepared for other toolkits marks its sentences with what looks like a tag.
            yield from_inline(re.sub(r"\\?</?s>", " ", line))
        except AnnotationError as error:
            raise SpeechnerError(f"{path}, line {number}: {error}") from error


def _without_markers(transcript: Transcript) -> Transcript:
    """The tokeniser cuts `<unk>` into pieces, which would leave the word `unk`."""
    tokens = transcript.tokens
    if "<" not in tokens:
        return transcript
    kept = [True] * len(tokens)
    for first in range(len(tokens)):
        for length in (3, 4):
            if tokens[first] == "<" and "".join(pieces := tokens[first : first + length]) in RESERVED_WORDS:
                kept[first : first + length] = [False] * len(pieces)
    return transcript.keeping_words(kept)
