"""Results as tiers of intervals, for Praat and ELAN. `corpora.corrected.tiers` describes and reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript, Word, join_words
from speechner.corpora.corrected.tiers import ENTITIES, LINES, WORDS, Interval, narrowed
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import timed

# Neither tool has intervals of no length, and ELAN counts milliseconds.
_TICK = 0.001
# Room for the user to add a type and its components.
_MIN_ENTITY_TIERS = 3


def to_tiers(lines: Sequence[Utterance]) -> dict[str, list[Interval]]:
    """`lines` are of one recording, in order."""
    depths = [depth + 1 for line in lines for _, depth in line.transcript.nodes()]
    names = [f"{ENTITIES} {rank + 1}" for rank in range(max([_MIN_ENTITY_TIERS, *depths]))]
    tiers: dict[str, list[Interval]] = {name: [] for name in (LINES, WORDS, *names)}
    clock = 0.0
    for line in lines:
        transcript = timed(line)
        start = clock = max(clock, round(line.offset, 3))
        holder: dict[int, tuple[Interval, int, int]] = {}
        for first, stop in _groups(transcript):
            own = transcript.sliced(first, stop)
            said = own.keeping_words([not _is_silent(word) for word in own.words])
            opening, closing = said.span_of_time() or own.span_of_time() or (clock, clock)
            opening = max(clock, round(opening, 3))
            clock = round(max(closing, opening + _TICK), 3)
            tiers[WORDS].append(Interval(opening, clock, own.text))
            holder |= dict.fromkeys(range(first, stop), (tiers[WORDS][-1], first, stop))
        # On reading, punctuation alone in its interval takes no time either.
        as_read = [
            replace(word, start=0.0, end=float(not is_punctuation(word.text))) for word in transcript.words
        ]
        for node, depth in transcript.nodes():
            (opened, first, _), (closed, _, stop) = holder[node.first], holder[node.stop - 1]
            plain = narrowed(as_read, first, stop) == node.span
            text = (
                node.label
                if plain
                else f"{node.label}: {join_words(transcript.words[node.first : node.stop])}"
            )
            tiers[names[depth]].append(Interval(opened.start, closed.end, text))
        clock = round(max(clock, line.offset + (line.duration or 0), start + _TICK), 3)
        tiers[LINES].append(Interval(start, clock, line.id))
    return tiers


def _is_silent(word: Word) -> bool:
    return is_punctuation(word.text) and word.start == word.end


def _groups(transcript: Transcript) -> Iterator[tuple[int, int]]:
    """The words of each interval. Two nodes of one tier never share one."""
    starts, stops = ({node.span[side] for node, _ in transcript.nodes()} for side in (0, 1))
    gaps, has_word, has_stop = [0], False, False
    for index, word in enumerate(transcript.words):
        silent = _is_silent(word)
        has_stop = has_stop or index in stops
        trails = silent and index not in starts
        if index and not trails and (has_word or has_stop or silent):
            gaps.append(index)
            has_word = has_stop = False
        has_word = has_word or not silent
    return pairwise([*gaps, len(transcript.words)] if transcript.words else [])
