"""Tiers of timed intervals, as Praat and ELAN show them: `lines`, `words`, and `entities 1` on by depth.

Punctuation takes no time, so it shares its word's interval, and is outside an entity that ends there. Where
it is inside, the entity's interval quotes its words: `org.ent: Yahoo !`.

More tiers hold what those cannot: `guessed times` with the stretches that words share, `spacing` with text
such as `21/05/2012`, whose words lie in several intervals with no space between, and `values 1` on by depth.

Each speaker has all these tiers but `lines`, under names such as `Lina - words`. Where speakers overlap,
their `turns` tiers number the turns in the order in which they are read. A `speakers` tier says instead who
says the words of the plain `words` tier.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.corpora.corrected.grid import Grid
from speechner.corpora.corrected.grid import Interval as Interval
from speechner.corpora.corrected.grid import narrowed as narrowed
from speechner.corpora.corrected.grid import widened as widened
from speechner.corpora.corrected.ordering import in_order
from speechner.corpora.corrected.tier_names import (
    GUESSED,
    LINES,
    SPACING,
    SPEAKER_TIERS,
    SPEAKERS,
    TURNS,
    WORD_TIERS,
    WORDS,
    TierName,
    speech_tiers,
    tier_name,
)
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError

log = logging.getLogger(__name__)

Tiers = Mapping[str, Sequence[Interval]]
_Named = dict[TierName, list[Interval]]


def from_tiers(
    tiers: Tiers,
    path: Path,
    audio: Path | None,
    language: str | None = None,
    extent: tuple[float, float | None] = (0.0, None),
    participants: Mapping[str, str] | None = None,
) -> list[Utterance]:
    """The lines that the tiers of the file `path` hold.

    A word belongs to the entity and to the line that hold its middle, so edges need not meet exactly.
    `extent` is the offset and the duration of the one line of a file that has no `lines` tier.
    `participants` gives the speaker of a tier, by its name, where the file records one.
    Raises `SpeechnerError` if no tier holds words, or if the entities make no tree.
    """
    named = _named(tiers, participants or {}, path)
    grids = {speaker: Grid(tier, speaker) for speaker, tier in _spoken(named, path).items()}
    for name, tier in named.items():
        _add_details(_grids_for(name, grids), name, tier)
    for name in sorted((name for name in named if name.holds_entities), key=lambda name: name.depth):
        for item in named[name]:
            try:
                for grid in _saying(item, _grids_for(name, grids)):
                    grid.add_entity(item)
            except SpeechnerError as error:
                raise SpeechnerError(
                    f"{path}, tier {str(name)!r}, {item.text!r} at {item.start:.2f} s: {error}"
                ) from error
    lines = named.get(TierName(LINES), [])
    turns = {name.speaker: tier for name, tier in named.items() if name.content == TURNS}
    try:
        parts = [replace(part, language=language) for part in in_order(grids, turns, lines)]
    except SpeechnerError as error:
        raise SpeechnerError(f"{path}: {error}") from error
    if not lines:
        return [Utterance(path.stem, parts[0], audio, *extent)]
    return [
        Utterance(
            line.text.strip(), part, audio, line.start, round(line.end - line.start, 4), _sole_speaker(part)
        )
        for line, part in zip(lines, parts, strict=True)
    ]


def _named(tiers: Tiers, participants: Mapping[str, str], path: Path) -> _Named:
    filled = {name: sorted(item for item in tier if item.text.strip()) for name, tier in tiers.items()}
    named: _Named = {}
    for name, tier in filled.items():
        own = tier_name(name, participants.get(name))
        named[own] = sorted([*named.get(own, ()), *tier])
    if any(name.holds_words for name in named):
        return named
    # In a file of our own, the tier of words has been deleted or renamed by mistake.
    speech = {} if TierName(LINES) in named else speech_tiers(filter(filled.get, filled), participants)
    if not speech or _are_parallel([filled[name] for name in speech.values()]):
        raise SpeechnerError(
            f"{path}: no tier is named {WORDS!r}; it has {', '.join(map(repr, tiers)) or 'none'}"
        )
    read = (f"{name!r}" + f" as said by {speaker}" * bool(speaker) for speaker, name in speech.items())
    log.warning("%s: no tier is named %r, so these are read: %s", path, WORDS, ", ".join(read))
    return named | {TierName(WORDS, speaker): filled[name] for speaker, name in speech.items()}


def _are_parallel(tiers: Sequence[Sequence[Interval]]) -> bool:
    """Whether the tiers share their edges, as a text and its translation do, and speakers do not."""
    edges = [(item.start, item.end) for tier in tiers for item in tier]
    return 4 * len(set(edges)) < 3 * len(edges)


def _spoken(named: _Named, path: Path) -> dict[str | None, list[Interval]]:
    """Each speaker's intervals of words. A `words` tier that repeats them all is read in their place."""
    chosen: dict[str | None, list[Interval]] = {}
    for content in WORD_TIERS:
        for name, tier in named.items():
            if name.content == content and tier:
                chosen.setdefault(name.speaker, tier)
    if None in chosen and TierName(TURNS) not in named:
        merged = Grid(chosen[None], None)
        own = [item._replace(text=speaker) for speaker, tier in chosen.items() if speaker for item in tier]
        if 2 * sum(bool(merged.covered_by(item)) for item in own) > len(own):
            log.warning("%s: the tier %r is read, and the speakers' tiers only say who speaks", path, WORDS)
            named.setdefault(TierName(SPEAKERS), own)
            return {None: chosen[None]}
    return chosen or {None: []}


def _grids_for(name: TierName, grids: Mapping[str | None, Grid]) -> list[Grid]:
    """A tier serves its speaker. If that one has no words, as after a renaming, it serves whoever speaks."""
    return [grids[name.speaker]] if name.speaker in grids else list(grids.values())


def _add_details(grids: Iterable[Grid], name: TierName, tier: Sequence[Interval]) -> None:
    for grid in grids:
        for item in tier:
            if name.content == SPACING:
                grid.respace(item)
            elif name.content in SPEAKER_TIERS:
                grid.attribute(item)
            elif name.content == GUESSED:
                grid.mark_guessed(item)
            elif name.holds_values:
                grid.add_value(item, name.depth)


def _saying(entity: Interval, grids: Sequence[Grid]) -> list[Grid]:
    """The speaker whose words best fit the entity's interval, and any who speak before or after in it."""
    stretches = [(own, grid) for grid in grids if (own := grid.stretch_under(entity))]
    if not stretches:
        return [grids[0]]
    (start, end), best = min(
        stretches, key=lambda pair: abs(pair[0][0] - entity.start) + abs(pair[0][1] - entity.end)
    )
    return [grid for own, grid in stretches if grid is best or not start < sum(own) / 2 < end]


def _sole_speaker(transcript: Transcript) -> str | None:
    speakers = {word.speaker for word in transcript.words}
    return speakers.pop() if len(speakers) == 1 else None
