"""What `tag` reads: lines of text, a manifest, a CTM or Whisper JSON."""

import json
import re
from contextlib import suppress
from pathlib import Path

from speechner.annotation.tokens import from_text
from speechner.corpora.ctm import looks_like_ctm, parse_ctm
from speechner.corpora.manifest import MANIFEST_SUFFIXES, Utterance, parse_manifest
from speechner.corpora.whisper_json import from_whisper_json, is_whisper_json
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, parse_json, read_text

INPUT_FORMATS = ("text", "manifest", "ctm", "whisper")


def parse_text_input(text: str, path: Path | None, input_format: str | None = None) -> list[Utterance]:
    """`path` is None for standard input. Lines of text are named by their rank, from 1."""
    source = str(path or "standard input")
    if "\0" in text:
        raise SpeechnerError(f"{source}: not text; for audio, use `speechner decode`")
    input_format = input_format or _detected(text, path.suffix.lower() if path else "")
    if input_format == "manifest":
        return parse_manifest(text, source, path.parent if path else Path())
    if input_format == "ctm":
        return parse_ctm(text, source)
    if input_format == "whisper":
        if not is_whisper_json(content := parse_json(text, source)):
            raise SpeechnerError(f'{source}: not Whisper\'s JSON, which has "segments" or "words"')
        return [from_whisper_json(content, path.stem if path else "1", source)]
    return [Utterance(str(rank), from_text(line)) for rank, (_, line) in enumerate(numbered_lines(text), 1)]


def _detected(text: str, suffix: str) -> str:
    if suffix in MANIFEST_SUFFIXES or re.match(r'\s*\{\s*"', text):
        with suppress(ValueError, RecursionError):
            if is_whisper_json(json.loads(text)):
                return "whisper"
        return "manifest"
    return "ctm" if suffix == ".ctm" or looks_like_ctm(text) else "text"


def read_recognised(path: Path) -> list[Utterance]:
    """A CTM file, or Whisper's JSON."""
    text = read_text(path)
    return parse_text_input(text, path, "whisper" if text.lstrip().startswith("{") else "ctm")
