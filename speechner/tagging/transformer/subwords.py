"""From words to the windows of subwords that an encoder reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from speechner.annotation.tokens import plain
from speechner.errors import SpeechnerError
from speechner.tagging.transformer.tokenisers import open_tokeniser

WINDOW = 128
# A word is read in the window that gives it at least this much context on each side, where there is any.
_MARGIN = 24
_NO_SPACE_BEFORE = frozenset({",", ".", ")", "]", "…", "..."})
_NO_SPACE_AFTER = ("'", "(", "[")
_LONGEST_ACRONYM = 5
# XLM-R has single subwords such as `2004,` and `(2004)`, which would give a year and its comma one vector.
_AROUND_A_NUMBER = r"^▁?\(+(?=\d)|(?<=\d)[.,)\]…]+$"


class Window(NamedTuple):
    """`positions` says where in `ids` each word starts, from word number `first` on."""

    ids: list[int]
    first: int
    positions: np.ndarray


class SubwordReader:
    def __init__(self, encoder_folder: Path) -> None:
        self._tokeniser = open_tokeniser(encoder_folder, _AROUND_A_NUMBER)
        start, end = map(self._tokeniser.special_id, ("<s>", "</s>"))
        if start is None or end is None:
            raise SpeechnerError(
                f"the tokeniser in {encoder_folder} lacks <s> or </s>: "
                "it is not an XLM-R, RoBERTa or CamemBERT"
            )
        self._start, self._end = start, end

    def windows(self, tokens: Sequence[str]) -> list[Window]:
        """Together they give every word one position, in order."""
        if not tokens:
            return []
        text, starts = _written(tokens)
        ids, offsets = self._tokeniser.encode(text)
        ids = ids or [self._end]
        ends = np.maximum.accumulate([end for _, end in offsets] or [0])
        firsts = np.searchsorted(ends, starts, side="right").clip(max=len(ids) - 1)
        windows = []
        done = 0
        while done < len(tokens):
            left = max(0, min(int(firsts[done]) - _MARGIN, len(ids) - WINDOW))
            right = left + WINDOW
            stop = len(tokens) if right >= len(ids) else int(np.searchsorted(firsts, right - _MARGIN))
            windows.append(
                Window([self._start, *ids[left:right], self._end], done, firsts[done:stop] - left + 1)
            )
            done = stop
        return windows


def _written(tokens: Sequence[str]) -> tuple[str, list[int]]:
    """The words with standard spacing, whatever the user's, and where each starts."""
    words = [plain(token) for token in tokens]
    joined = "".join(words)
    # Capitals throughout say no more than lower case does, and the encoder has seen far less of them.
    if joined.isupper() and sum(map(str.isalpha, joined)) > _LONGEST_ACRONYM:
        words = [word.lower() for word in words]
    parts: list[str] = []
    starts, length = [], 0
    for word in words:
        space = (
            " " if parts and word not in _NO_SPACE_BEFORE and not parts[-1].endswith(_NO_SPACE_AFTER) else ""
        )
        parts.append(space + word)
        starts.append(length + len(space))
        length += len(parts[-1])
    return "".join(parts), starts
