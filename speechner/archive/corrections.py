"""Carrying a user's corrections over to a new transcript of the same recording: a three-way merge."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from speechner.annotation.transcript import Transcript, concatenate
from speechner.languages.folding import folded

# In audio that has changed, a corrected stretch is still there if this many words agree beside it.
_AGREEING_WORDS = 2
# And if the stretch has kept its length, to within this many words.
_LENGTH_SLACK = 4


class Merged(NamedTuple):
    """`lost` counts the corrected stretches that the new audio no longer holds."""

    transcript: Transcript
    lost: int


def carried_over(base: Transcript, corrected: Transcript, new: Transcript, same_audio: bool = True) -> Merged:
    """`new`, with every change that led from `base` to `corrected`.

    The three are cut wherever their words agree and no entity is open. A stretch that the user changed is
    taken from `corrected`, and any other from `new`. If the audio has changed, its times are moved to match.
    """
    to_corrected, to_new = _matches(base, corrected), _matches(base, new)
    new = _with_speakers(base, corrected, new, to_corrected, to_new)
    parts, lost = [], 0
    for start, end in pairwise(_cuts((base, corrected, new), to_corrected, to_new)):
        before, ours, theirs = (
            transcript.sliced(first, stop)
            for transcript, first, stop in zip((base, corrected, new), start, end, strict=True)
        )
        if _content(before) == _content(ours):
            parts.append(theirs)
            continue
        if same_audio:
            parts.append(ours)
            continue
        around = range(start[0] - _AGREEING_WORDS, end[0] + _AGREEING_WORDS)
        anchors = [(base.words[at].start, new.words[to_new[at]].start) for at in around if at in to_new]
        resized = abs(len(before.words) - len(theirs.words)) > _LENGTH_SLACK
        if resized or len(anchors) < _AGREEING_WORDS or (before.words and not theirs.words):
            parts.append(theirs)
            lost += 1
        else:
            shifts = sorted(now - then for then, now in anchors if then is not None and now is not None)
            parts.append(ours.shifted(shifts[len(shifts) // 2] if shifts else 0.0))
    whole = concatenate(parts)
    return Merged(replace(new, words=whole.words, entities=whole.entities), lost)


def _matches(first: Transcript, second: Transcript) -> dict[int, int]:
    """For each word of `first` that is also in `second`, its place there."""
    numbers: dict[str, int] = {}
    ours, theirs = (
        [numbers.setdefault(folded(token), len(numbers)) for token in side.tokens] for side in (first, second)
    )
    blocks = Levenshtein.opcodes(ours, theirs).as_matching_blocks()
    return {block.a + at: block.b + at for block in blocks for at in range(block.size)}


def _cuts(
    sides: Sequence[Transcript], to_corrected: dict[int, int], to_new: dict[int, int]
) -> list[tuple[int, ...]]:
    """The gaps between words that are the same place in all three, and inside no entity."""
    inside = [
        {gap for entity in side.entities for gap in range(entity.first + 1, entity.stop)} for side in sides
    ]
    cuts = {(0, 0, 0), tuple(len(side.words) for side in sides)}
    for at in to_corrected.keys() & to_new.keys():
        for step in (0, 1):
            gaps = (at + step, to_corrected[at] + step, to_new[at] + step)
            if not any(gap in closed for gap, closed in zip(gaps, inside, strict=True)):
                cuts.add(gaps)
    return sorted(cuts)


def _content(transcript: Transcript) -> Any:
    """What a user may change, bar the speakers."""
    words = [(word.text, word.glued, word.start, word.end, word.within) for word in transcript.words]
    return words, [(node.label, node.span, node.value, node.unit) for node, _ in transcript.nodes()]


def _with_speakers(
    base: Transcript,
    corrected: Transcript,
    new: Transcript,
    to_corrected: dict[int, int],
    to_new: dict[int, int],
) -> Transcript:
    """A voice of `new` takes the name that the user gave to most of its words, whatever its number is now."""
    changed = {
        at: corrected.words[place].speaker
        for at, place in to_corrected.items()
        if corrected.words[place].speaker != base.words[at].speaker
    }
    if not changed:
        return new
    votes: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for at, place in to_new.items():
        voice = new.words[place].speaker
        votes[voice][changed.get(at, voice)] += 1
    names = {voice: counts.most_common(1)[0][0] for voice, counts in votes.items()}
    chosen = {to_new[at]: speaker for at, speaker in changed.items() if at in to_new}
    aligned = set(to_new.values())
    words = list(new.words)
    for place, word in enumerate(new.words):
        if place in chosen:
            speaker = chosen[place]
        elif place not in aligned and place and new.words[place - 1].speaker == word.speaker:
            speaker = words[place - 1].speaker
        else:
            speaker = word.speaker if place in aligned and not word.speaker else names.get(word.speaker)
        words[place] = replace(word, speaker=speaker or word.speaker)
    return replace(new, words=tuple(words))
