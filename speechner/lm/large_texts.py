"""What the size of a text calls for, decided before any of it is read: pruning, and lmplz."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from speechner.corpora.manifest import MANIFEST_SUFFIXES
from speechner.errors import SpeechnerError
from speechner.lm.estimation import Estimator, find_lmplz, how_to_get_lmplz

log = logging.getLogger(__name__)

LARGE_WORDS = 10_000_000
# A line of a manifest holds its text twice, and often the time of each word too.
_BYTES_PER_WORD, _BYTES_PER_MANIFEST_WORD = 6, 60
_GZIP_RATIO = 3
# The Python estimator's peak, for a 4-gram.
_MEMORY_PER_WORD = 120


def words_in(paths: Iterable[Path]) -> int:
    """A rough count, from the sizes of the files. A pipe counts for nothing."""
    words = 0
    for path in paths:
        try:
            size, suffix = path.stat().st_size, path.suffix.lower()
        except OSError as error:
            raise SpeechnerError(f"{path}: {error.strerror}") from error
        size *= _GZIP_RATIO if suffix == ".gz" else 1
        words += size // (_BYTES_PER_MANIFEST_WORD if suffix in MANIFEST_SUFFIXES else _BYTES_PER_WORD)
    return words


def default_min_count(words: int) -> int:
    """Most n-grams of a large text occur once, and keeping them makes a model that few machines can load."""
    return 1 if words < LARGE_WORDS else 2 if words < 10 * LARGE_WORDS else 3


def check_memory(words: int, estimator: Estimator) -> None:
    """Warn if the Python estimator will be given a large text. Raises `SpeechnerError` if it cannot fit."""
    if words < LARGE_WORDS or find_lmplz(estimator):
        return
    needed = words * _MEMORY_PER_WORD
    cost = f"without lmplz, about {words / 1e6:.0f} million words take about {needed / 1e9:.1f} GB of memory"
    advice = "leave out --estimator python" if find_lmplz("auto") else how_to_get_lmplz()
    if hasattr(os, "sysconf") and needed > (
        memory := os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    ):
        raise SpeechnerError(f"{cost}, and this machine has {memory / 1e9:.0f} GB: {advice}")
    log.warning("%s; to use far less, %s", cost, advice)


def min_counts_to_mix(paths: Iterable[Path], min_count: int | None = None) -> dict[str, int]:
    """What `interpolate` takes: each text's `min_count` by its name, or nothing if they are small."""
    words = {str(path): words_in([path]) for path in paths}
    if (min_count or 1) == 1 and sum(words.values()) < LARGE_WORDS:
        return {}
    return {name: min_count or default_min_count(count) for name, count in words.items()}
