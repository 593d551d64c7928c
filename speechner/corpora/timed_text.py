"""Giving times to words when their source times only the segment or the cue that holds them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from speechner.annotation.tokens import is_punctuation, retokenise
from speechner.annotation.transcript import Word


def segment_piece(text: str, start: float | None, end: float | None, speaker: str | None = None) -> Word:
    """A whole segment as one piece. `retokenise` shares its time among its words by their length."""
    words = text.split()
    piece = Word(" ".join(words), start, end, speaker=speaker)
    return marked_as_guessed(piece) if sum(not is_punctuation(word) for word in words) > 1 else piece


def marked_as_guessed(piece: Word) -> Word:
    """Marked as lying somewhere within its times, if it has any."""
    if piece.start is None or piece.end is None:
        return piece
    return replace(piece, guessed=True, within=piece.within or (piece.start, piece.end))


def with_gaps_filled(pieces: Sequence[Word], start: float | None, end: float | None) -> list[Word]:
    """A piece that lacks a time gets all that lies between its neighbours, or `start` and `end` at the edges.

    Its times are marked as guessed.
    """
    runs = [list(run) for _, run in groupby(pieces, key=_is_timed)]
    filled: list[Word] = []
    for run, following in pairwise([*runs, []]):
        first = run[0].start if run[0].start is not None else filled[-1].end if filled else start
        last = run[-1].end if run[-1].end is not None else following[0].start if following else end
        if _is_timed(run[0]) or first is None or last is None:
            filled += run
        else:
            spread = [replace(piece, start=first, end=max(first, last)) for piece in run]
            filled += (piece if is_punctuation(piece.text) else marked_as_guessed(piece) for piece in spread)
    return filled


def _is_timed(piece: Word) -> bool:
    return piece.start is not None and piece.end is not None


def words_of(pieces: Sequence[Word]) -> tuple[Word, ...]:
    """The tokens of consecutive pieces.

    A caption often stays on the screen while the next is spoken, so one speaker's segment ends where that
    speaker's next one starts. Otherwise a chain of overlaps would spread the words over the whole chain.
    """
    pieces = [piece for piece in pieces if piece.text]
    for index, (piece, following) in enumerate(pairwise(list(pieces))):
        if (
            (piece.guessed or following.guessed)
            and piece.speaker == following.speaker
            and (piece.start or 0) < (following.start or 0) < (piece.end or 0) <= (following.end or 0)
        ):
            pieces[index] = replace(marked_as_guessed(piece), end=following.start)
    return tuple(retokenise(pieces))
