"""Results as tiers of intervals, for Praat and ELAN. `corpora.corrected.tiers` describes and reads them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript, Word, concatenate, join_words
from speechner.annotation.turns import cut_at_speaker_changes
from speechner.corpora.corrected.grid import VALUE_MARK, Interval, is_glued_by_default, narrowed
from speechner.corpora.corrected.tier_names import (
    ENTITIES,
    GUESSED,
    LINES,
    SPACING,
    SPEAKERS,
    TURNS,
    VALUES,
    WORDS,
    TierName,
)
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import attributed, tells_speakers_apart, timed
from speechner.export.wording import printable

# Neither tool has intervals of no length, and ELAN counts milliseconds.
_TICK = 0.001
# Room for the user to add a type and its components.
_MIN_ENTITY_TIERS = 3
# A word that must move further than this to fit in its tier no longer has the time that was measured.
_MOVE_ALLOWED = 0.02


class _Cell(NamedTuple):
    """An interval of the `words` tier, and the words from `first` to `stop` of its line, which it holds."""

    interval: Interval
    words: tuple[Word, ...]
    first: int
    stop: int


class _Turn(NamedTuple):
    speaker: str | None
    transcript: Transcript
    cells: list[_Cell]


def to_tiers(lines: Sequence[Utterance]) -> dict[str, list[Interval]]:
    """The tiers of these lines, which are of one recording and in order. Raises if they have no times."""
    apart = tells_speakers_apart(lines)
    tiers: dict[TierName, list[Interval]] = defaultdict(list)
    clock, overlap = 0.0, False
    for line in lines:
        start = max(clock, round(line.offset, 3))
        turns = _turns(timed(attributed(line) if apart else line), start)
        intervals = [cell.interval for turn in turns for cell in turn.cells]
        overlap = overlap or any(after.start < before.end for before, after in pairwise(intervals))
        ends = (line.offset + (line.duration or 0), start + _TICK, *(item.end for item in intervals))
        clock = round(max(ends), 3)
        tiers[TierName(LINES)].append(Interval(start, clock, line.id))
        if line.speaker and line.words and not apart:
            tiers[TierName(SPEAKERS)].append(Interval(start, clock, printable(line.speaker)))
        by_speaker = defaultdict(list)
        for number, turn in enumerate(turns, 1):
            by_speaker[turn.speaker].append(turn)
            stretch = Interval(turn.cells[0].interval.start, turn.cells[-1].interval.end, str(number))
            tiers[TierName(TURNS, turn.speaker)].append(stretch)
        for speaker, own in by_speaker.items():
            for content, interval in _intervals(own, start, clock):
                tiers[TierName(content, speaker)].append(interval)
    return _arranged({name: tier for name, tier in tiers.items() if overlap or name.content != TURNS})


def _arranged(tiers: Mapping[TierName, Sequence[Interval]]) -> dict[str, list[Interval]]:
    """Each speaker's tiers stand together, and none has intervals that overlap."""
    depths = range(1, max([_MIN_ENTITY_TIERS, *(name.depth for name in tiers)]) + 1)
    always = [WORDS, *(f"{ENTITIES} {depth}" for depth in depths)]
    optional = [SPEAKERS, TURNS, GUESSED, SPACING, *(f"{VALUES} {depth}" for depth in depths)]
    arranged = {LINES: list(tiers.get(TierName(LINES), ()))}
    for speaker in [name.speaker for name in tiers if name.holds_words] or [None]:
        for content in (*always, *optional):
            name = TierName(content, speaker)
            if content in always or name in tiers:
                arranged[str(name)] = (_joined if content == GUESSED else _apart)(tiers.get(name, ()))
    return arranged


def _turns(transcript: Transcript, start: float) -> list[_Turn]:
    """Words with no speaker make turns of their own, unless they are punctuation or part of an entity."""
    whole = cut_at_speaker_changes(transcript)
    speakers = [word.speaker for word in whole.words]
    for entity in whole.entities:
        speakers[entity.first : entity.stop] = [whole.speaker_of(entity)] * (entity.stop - entity.first)
    roots = {index for entity in whole.entities for index in range(entity.first, entity.stop)}
    for index, word in enumerate(whole.words):
        if index and not speakers[index] and is_punctuation(word.text) and index not in roots:
            speakers[index] = speakers[index - 1]
    turns, first = [], 0
    clocks: dict[str | None, float] = {}
    for speaker, own in groupby(speakers, lambda name: printable(name or "").strip() or None):
        turn = whole.sliced(first, first := first + len(list(own)))
        turns.append(_Turn(speaker, turn, list(_cells(turn, clocks.get(speaker, start)))))
        clocks[speaker] = turns[-1].cells[-1].interval.end
    return turns


def _intervals(turns: Sequence[_Turn], start: float, end: float) -> Iterator[tuple[str, Interval]]:
    """What one speaker's tiers hold of a line that runs from `start` to `end`, by the kind of tier."""
    cells: list[_Cell] = []
    for turn in turns:
        offset = cells[-1].stop if cells else 0
        cells += [cell._replace(first=cell.first + offset, stop=cell.stop + offset) for cell in turn.cells]
        yield from ((SPACING, interval) for interval in _spacing(turn.cells))
        yield from ((GUESSED, interval) for interval in _guessed(turn.cells))
    yield from ((WORDS, cell.interval) for cell in cells)
    yield from _entities(concatenate([turn.transcript for turn in turns]), cells, start, end)


def _cells(transcript: Transcript, clock: float) -> Iterator[_Cell]:
    for first, stop in _groups(transcript):
        own = transcript.sliced(first, stop)
        said = own.keeping_words([not _is_silent(word) for word in own.words])
        opening, closing = said.span_of_time() or own.span_of_time() or (clock, clock)
        opening = max(clock, round(opening, 3))
        clock = round(max(closing, opening + _TICK), 3)
        yield _Cell(Interval(opening, clock, own.text), own.words, first, stop)


def _entities(
    transcript: Transcript, cells: Sequence[_Cell], start: float, end: float
) -> Iterator[tuple[str, Interval]]:
    """The tier and the interval of each node and of its value, in a line that runs from `start` to `end`."""
    holder = [rank for rank, cell in enumerate(cells) for _ in cell.words]
    # A widened interval stops short of its neighbours' middles, or it would take those words.
    limits = [start - _TICK, *(cell.interval.middle for cell in cells), end + _TICK]
    # On reading, punctuation alone in its interval takes no time either.
    as_read = [
        replace(word, start=0.0, end=float(not is_punctuation(word.text))) for word in transcript.words
    ]
    for node, depth in transcript.nodes():
        first, last = holder[node.first], holder[node.stop - 1]
        words = transcript.words[node.first : node.stop]
        plain = narrowed(as_read, cells[first].first, cells[last].stop) == node.span
        wide = [time for word in words if word.within and not word.guessed for time in word.within]
        wide = [round(min(max(time, limits[first] + _TICK), limits[last + 2] - _TICK), 3) for time in wide]
        opening, closing = min([cells[first].interval.start, *wide]), max([cells[last].interval.end, *wide])
        label = node.label if plain else f"{node.label}: {join_words(words)}"
        yield f"{ENTITIES} {depth + 1}", Interval(opening, closing, label)
        if node.value:
            value = printable(f"{node.value} {node.unit or ''}").strip() + VALUE_MARK + join_words(words)
            yield f"{VALUES} {depth + 1}", Interval(opening, closing, value)


def _apart(tier: Sequence[Interval]) -> list[Interval]:
    """Widened entities may overlap, which a tier cannot show: those that do meet half-way."""
    result = list(tier)
    for rank, (before, after) in enumerate(pairwise(tier)):
        if after.start < before.end:
            edge = round((after.start + before.end) / 2, 4)
            result[rank], result[rank + 1] = result[rank]._replace(end=edge), after._replace(start=edge)
    return result


def _guessed(cells: Sequence[_Cell]) -> Iterator[Interval]:
    """The stretch that holds each word whose time was guessed, or has been moved to fit in the tier."""
    # Guessed words that name no stretch share that of their whole run.
    unbounded: float | None = None
    for interval, words, *_ in cells:
        said = [word for word in words if not is_punctuation(word.text)]
        edges = [time for word in said for time in (word.start, word.end) if time is not None]
        moved = any(
            not interval.start - _MOVE_ALLOWED <= time <= interval.end + _MOVE_ALLOWED for time in edges
        )
        edges += [interval.start, interval.end, *(time for word in said for time in word.within or ())]
        if any(word.guessed and not word.within for word in said):
            unbounded = min(edges) if unbounded is None else unbounded
            edges.append(unbounded)
        elif said:
            unbounded = None
        if moved or any(word.guessed for word in said):
            yield Interval(round(min(edges), 3), round(max(edges), 3), "guessed")


def _joined(intervals: Sequence[Interval]) -> list[Interval]:
    """Those that overlap become one. Those that only touch are different segments, and stay apart."""
    result: list[Interval] = []
    for item in sorted(intervals):
        if result and item.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(item.end, result[-1].end))
        else:
            result.append(item)
    return result


def _spacing(cells: Sequence[_Cell]) -> Iterator[Interval]:
    """The text of each run of intervals between which the reader would put the wrong spaces."""

    def is_unusual(pair: tuple[_Cell, _Cell]) -> bool:
        previous, word = pair[0].words[-1], pair[1].words[0]
        return word.glued != is_glued_by_default(previous.text, word.text)

    for unusual, own in groupby(pairwise(cells), is_unusual):
        if unusual:
            pairs = list(own)
            run = [pairs[0][0], *(after for _, after in pairs)]
            text = join_words([word for cell in run for word in cell.words])
            yield Interval(run[0].interval.start, run[-1].interval.end, text)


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
