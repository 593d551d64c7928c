"""What a result's times show of how they were made, where the result itself does not say."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Word
from speechner.corpora.corrected.tiers import widened
from speechner.corpora.manifest import Utterance

# Results keep milliseconds, so a length may be wrong by one.
_ROUNDING = 0.0011
# Recognisers count in hundredths of a second or more, where a few words may be in proportion by chance.
_FINEST_FRAME = 0.01
_WORDS_BEYOND_CHANCE = 4
PARAKEET_FRAME = 0.08
_STEPS_BEYOND_CHANCE = 3
_SHARE_ON_FRAMES = 0.8


def _times(word: Word) -> tuple[float, float]:
    return word.start or 0.0, word.end or 0.0


def _length(word: Word) -> float:
    start, end = _times(word)
    return end - start


def _is_whole_frames(seconds: float, frame: float) -> bool:
    return abs(seconds - frame * round(seconds / frame)) < _ROUNDING


def has_coarse_frames(line: Utterance) -> bool:
    """Whether its times come in Parakeet's frames. A TextGrid or a CTM file does not name its recogniser."""
    edges = sorted({round(time, 3) for word in line.words if _length(word) > 0 for time in _times(word)})
    steps = [_is_whole_frames(after - before, PARAKEET_FRAME) for before, after in pairwise(edges)]
    on_frames = len(steps) >= _STEPS_BEYOND_CHANCE and sum(steps) >= _SHARE_ON_FRAMES * len(steps)
    return on_frames or "parakeet" in (line.recogniser or "").lower()


def with_guesses_marked(words: Sequence[Word]) -> list[Word]:
    """The words, with `guessed` and `within` on each one whose time was shared out."""
    marked = list(words)
    said = [index for index, word in enumerate(words) if not is_punctuation(word.text)]
    # A run of guessed words that name no segment may all be of one.
    unbounded = groupby(said, lambda index: words[index].guessed and not words[index].within)
    runs = [list(run) for is_guessed, run in unbounded if is_guessed]
    for run in (*runs, *_in_proportion(words, said)):
        times = [time for index in run for time in (words[index].start, words[index].end) if time is not None]
        edges = (min(times), max(times)) if times else ()
        for index in run if edges else ():
            marked[index] = replace(widened(marked[index], *edges), guessed=True)
    return marked


def _in_proportion(words: Sequence[Word], said: Sequence[int]) -> Iterator[list[int]]:
    """Runs of touching words that each last in proportion to their letters.

    That is how a segment's time is shared out, and results from before `guessed` existed do not record it.
    """

    def touch(before: int, after: int) -> bool:
        is_timed = all(
            words[index].start is not None and _length(words[index]) > 0 for index in (before, after)
        )
        return is_timed and abs(_times(words[before])[1] - _times(words[after])[0]) < _ROUNDING

    def keep_pace(rank: int) -> bool:
        a, b = (words[index] for index in said[rank : rank + 2])
        error = _ROUNDING / len(a.text) + _ROUNDING / len(b.text)
        is_even = abs(_length(a) / len(a.text) - _length(b) / len(b.text)) <= error
        return is_even and joined[rank] and not (a.guessed or b.guessed)

    joined = [touch(*pair) for pair in pairwise(said)]
    for is_even, group in groupby(range(len(joined)), keep_pace):
        ranks = list(group)
        run = list(said[ranks[0] : ranks[-1] + 2])
        own = [words[index] for index in run]
        # The tokens of `d'Orléans` share the time of one measured word.
        spaced = 1 + sum(not word.glued for word in own[1:])
        if not is_even or spaced < 2:
            continue
        stands_alone = not any(
            joined[rank] for rank in (ranks[0] - 1, ranks[-1] + 1) if 0 <= rank < len(joined)
        )
        off_frames = not all(_is_whole_frames(_length(word), _FINEST_FRAME) for word in own)
        varied = len({len(word.text) for word in own}) > 1
        if stands_alone or off_frames or (varied and spaced >= _WORDS_BEYOND_CHANCE):
            yield run
