"""Cutting a long transcript at its best pauses, never inside an entity."""

from collections.abc import Callable, Iterator

from speechner.annotation.sentences import sentence_gaps
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript

# The end of a sentence and a comma count as pauses of so many seconds more.
_SENTENCE_END, _COMMA = 1.0, 0.2


def pieces(transcript: Transcript, fits: Callable[[int, int], bool]) -> Iterator[tuple[int, int]]:
    """Ranges of words that each `fit`, unless one entity is too long by itself."""
    words, sentences = transcript.words, set(sentence_gaps(transcript))
    inside = {gap for entity in transcript.entities for gap in range(entity.first + 1, entity.stop)}

    def pause(gap: int) -> float:
        before, after = words[gap - 1], words[gap]
        silence = 0.0 if before.end is None or after.start is None else after.start - before.end
        # Punctuation stays with the word before it, and an elision with the next.
        apart = not (after.glued or is_punctuation(after.text))
        return (
            silence + _SENTENCE_END * (gap in sentences) + _COMMA * (before.text == ",") - 1e6 * (not apart)
        )

    first = 0
    while first < len(words):
        gaps: list[int] = []
        for stop in range(first + 1, len(words) + 1):
            if gaps and not fits(first, stop):
                # The first quarter is passed over, so that no piece is a mere word or two.
                stop = max(reversed(gaps[len(gaps) // 4 :]), key=pause)
                break
            if stop not in inside:
                gaps.append(stop)
        yield first, stop
        first = stop


def seconds_between(transcript: Transcript, first: int, stop: int) -> float:
    """0 where the words have no times."""
    start, end = transcript.words[first].start, transcript.words[stop - 1].end
    return 0.0 if start is None or end is None else end - start
