"""From sentences to an ARPA file, with lmplz or without it."""

import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal, get_args

from speechner.errors import SpeechnerError, UsageError
from speechner.lm.arpa import write_arpa
from speechner.lm.kneser_ney import FALLBACK_DISCOUNTS, kneser_ney
from speechner.lm.lmplz import LmplzError, feed_lmplz
from speechner.lm.words import ordinary_words
from speechner.storage.atomic import atomic_file
from speechner.storage.locations import bundled

log = logging.getLogger(__name__)

Estimator = Literal["auto", "python", "lmplz"]
# The orders that kenlm can load when pip builds it.
MIN_ORDER, MAX_ORDER = 2, 6
# Up to this many characters are kept, for the Python estimator to take over if lmplz fails.
_KEPT_CHARACTERS = 2**25


def check_order(order: int) -> None:
    if not MIN_ORDER <= order <= MAX_ORDER:
        raise UsageError(f"kenlm loads orders from {MIN_ORDER} to {MAX_ORDER}, not {order}")


def estimate(
    sentences: Iterable[Sequence[str]],
    order: int,
    output: Path,
    *,
    estimator: Estimator = "auto",
    min_count: int = 1,
) -> None:
    """Write an interpolated modified Kneser-Ney model. `auto` uses lmplz when it is on the PATH.

    `<s>`, `</s>` and `<unk>` are left out of the text, and so are empty sentences. An n-gram of two words
    or more is pruned if it occurs fewer than `min_count` times.
    Raises `UsageError` for a wrong order or estimator, and `SpeechnerError` if there is no text.
    """
    check_order(order)
    program = find_lmplz(estimator)
    text: Iterable[Sequence[str]] = filter(None, map(ordinary_words, sentences))
    first = next(iter(text), None)
    if first is None:
        raise SpeechnerError("there is no text to estimate a language model from")
    text = chain([first], text)
    with atomic_file(output) as staging:
        if program:
            fallback_orders = _with_lmplz(program, text, order, staging, min_count, estimator == "lmplz")
        else:
            fallback_orders = _with_python(text, order, staging, min_count)
    if fallback_orders:
        log.warning(
            "the text is too small or too repetitive to estimate the discounts of its %s: "
            "using the fallback discounts %g, %g and %g",
            ", ".join(f"{length}-grams" for length in fallback_orders),
            *FALLBACK_DISCOUNTS,
        )


def how_to_get_lmplz() -> str:
    return f"build lmplz with {bundled('lm') / 'build_lmplz.sh'}"


def find_lmplz(estimator: Estimator) -> str | None:
    if estimator not in get_args(Estimator):
        raise UsageError(f"unknown estimator {estimator!r}: choose from {', '.join(get_args(Estimator))}")
    program = None if estimator == "python" else shutil.which("lmplz")
    if estimator == "lmplz" and not program:
        raise SpeechnerError(f"lmplz is not on the PATH: {how_to_get_lmplz()}, or use the python estimator")
    return program


def _with_python(sentences: Iterable[Sequence[str]], order: int, output: Path, min_count: int) -> list[int]:
    model = kneser_ney(sentences, order, min_count)
    write_arpa(output, model.vocabulary, model.tables)
    return model.fallback_orders


def _with_lmplz(
    program: str, sentences: Iterable[Sequence[str]], order: int, output: Path, min_count: int, required: bool
) -> list[int]:
    rest, size = iter(sentences), 0
    kept: list[str] = []

    def lines() -> Iterator[str]:
        nonlocal size
        for sentence in rest:
            size += len(line := " ".join(sentence) + "\n")
            if size <= _KEPT_CHARACTERS:
                kept.append(line)
            yield line

    try:
        return feed_lmplz(program, lines(), order, output, min_count)
    except LmplzError as error:
        if required or size > _KEPT_CHARACTERS:
            raise
        log.warning("%s; using the python estimator", error)
    return _with_python(chain(map(str.split, kept), rest), order, output, min_count)
