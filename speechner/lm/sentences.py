"""The sentences that a language model learns from, out of manifests and text files."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from speechner.annotation.inline import from_inline
from speechner.annotation.targets import Level, at_level
from speechner.annotation.transcript import AnnotationError, Transcript
from speechner.corpora.manifest import MANIFEST_SUFFIXES, from_record, read_manifest
from speechner.errors import SpeechnerError
from speechner.languages.spoken import spoken_form, spoken_tokens
from speechner.lm.large_texts import words_in
from speechner.lm.words import RESERVED_WORDS, lm_words
from speechner.processes import in_processes
from speechner.progress import progress_bar
from speechner.storage.text import numbered_lines, parse_json, text_blocks

# A larger manifest is read a block at a time, and must have one object on each line.
_WHOLE_MANIFEST_WORDS = 1_000_000


def read_sentences(
    path: Path, level: Level = "full", language: str | None = None, jobs: int = 1
) -> Iterator[list[str]]:
    """The LM words of each line that has some. `language` overrides a manifest's.

    The file may be of any size, and `jobs` processes put it in spoken form.
    """
    words, suffix = words_in([path]), path.suffix.lower()
    if suffix == ".json" or (suffix in MANIFEST_SUFFIXES and words <= _WHOLE_MANIFEST_WORDS):
        yield from filter(
            None, (to_sentence(line.transcript, level, language) for line in read_manifest(path))
        )
        return
    with progress_bar(path.name, words or None) as advance:
        for block in in_processes(partial(_in_lm_words, path, level, language), text_blocks(path), jobs):
            yield from map(str.split, block.splitlines())
            advance(block.count(" ") + block.count("\n"))


def to_sentence(transcript: Transcript, level: Level = "full", language: str | None = None) -> list[str]:
    """The spoken form, with no tags (`words`), with those of types (`types`), or with all."""
    spoken = spoken_form(_without_markers(transcript), language or transcript.language)
    return lm_words(at_level(spoken, level))


def _in_lm_words(path: Path, level: Level, language: str | None, block: tuple[int, str]) -> str:
    """A block's sentences, one on each line: one string passes between processes much faster than lists."""
    first_number, text = block
    is_manifest = path.suffix.lower() in MANIFEST_SUFFIXES
    sentences = []
    for rank, line in numbered_lines(text):
        place = f"line {first_number + rank - 1}"
        if is_manifest:
            words = to_sentence(_transcript_in(line, path, f"{path}, {place}"), level, language)
        else:
            try:
                words = _sentence_in(line, level, language)
            except AnnotationError as error:
                raise SpeechnerError(f"{path}, {place}: {error}") from error
        sentences.append(" ".join(words))
    return "\n".join(filter(None, sentences))


def _transcript_in(line: str, manifest: Path, place: str) -> Transcript:
    record = parse_json(line, place)
    try:
        return from_record(record, manifest.parent, place, need_text=True).transcript
    except SpeechnerError as error:
        raise SpeechnerError(f"{place}: {error}") from error


def _sentence_in(line: str, level: Level, language: str | None) -> list[str]:
    # Text prepared for other toolkits marks its sentences with what looks like a tag.
    line = re.sub(r"\\?</?s>", " ", line) if "<" in line else line
    if "<" in line or "\\" in line:
        return to_sentence(from_inline(line), level, language)
    return spoken_tokens(line, language)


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
