"""Parakeet's pieces, and the way between them and text."""

import re
from pathlib import Path

from tokenizers import Tokenizer


class Vocabulary:
    """`texts` holds each piece as it is written, with a leading space if it starts a word."""

    def __init__(self, path: Path, size: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        pieces = (self._tokenizer.id_to_token(number) or "" for number in range(size))
        self.texts = ["" if re.fullmatch("<.+>", piece) else piece.replace("▁", " ") for piece in pieces]

    def pieces_of(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids
