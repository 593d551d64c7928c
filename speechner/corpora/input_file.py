"""One input, read at most once, with the views of it that telling its format needs."""

import json
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from speechner.corpora.manifest import MANIFEST_SUFFIXES
from speechner.storage.text import decode_text, read_bytes

_HEAD = 2**16


@dataclass
class InputFile:
    """`path` is None for standard input. `audio_folder` is where the user says that its clips are.

    `may_be_prose` means that plain text is welcome, so that any other format must be plain to see.
    """

    path: Path | None
    audio_folder: Path | None = None
    may_be_prose: bool = False

    @property
    def name(self) -> str:
        """For messages."""
        return str(self.path or "standard input")

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    @property
    def unpacked_path(self) -> Path:
        """Its path without any `.gz`. Standard input is named 1, as a first line of text is."""
        path = self.path or Path("1")
        return path.with_suffix("") if path.suffix.lower() == ".gz" else path

    @property
    def stem(self) -> str:
        return self.unpacked_path.stem

    @property
    def suffix(self) -> str:
        return self.unpacked_path.suffix.lower()

    @cached_property
    def data(self) -> bytes:
        return read_bytes(self.path) if self.path else sys.stdin.buffer.read()

    @cached_property
    def text(self) -> str:
        return decode_text(self.data, self.name)

    @cached_property
    def head(self) -> str:
        return self.text[:_HEAD].lstrip()

    @cached_property
    def is_json(self) -> bool:
        """Whether it is meant to be JSON or JSON Lines. It may still be faulty."""
        return self.suffix in MANIFEST_SUFFIXES or bool(re.match(r'(\[\s*)?\{\s*"|\[\s*\]\s*$', self.head))

    @cached_property
    def first_json(self) -> tuple[Any, bool]:
        """Its first JSON value, or None, and whether that value is the whole file."""
        if not self.is_json:
            return None, False
        text = self.text.strip()
        try:
            value, end = json.JSONDecoder().raw_decode(text)
        except (ValueError, RecursionError):
            return None, False
        return value, end == len(text)

    @property
    def record(self) -> dict[str, Any]:
        """Its first JSON object, be it the whole file, a line, or an item of an array. Else it is empty."""
        value, _ = self.first_json
        first = value[0] if isinstance(value, list) and value else value
        return first if isinstance(first, dict) else {}

    def starts_like(self, pattern: str) -> bool:
        return re.match(pattern, self.head) is not None
