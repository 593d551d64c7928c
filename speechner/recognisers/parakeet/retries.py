"""Hearing a passage again in halves. Parakeet can fall silent where voices change, but not on short audio."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from speechner.audio.cutting import FRAME_SECONDS, Phrase
from speechner.audio.levels import FRAME
from speechner.recognisers.parakeet.doubts import has_missed_speech, is_badly_heard
from speechner.recognisers.parakeet.joining import joined
from speechner.recognisers.parakeet.passages import Passage

Group = Sequence[Phrase]

# Halves shorter than half of this have too little context.
_MIN_SPLIT_SECONDS = 3.0
# Each round can cost as much as the first hearing.
_MAX_ROUNDS = 3


def heard_with_retries(
    groups: Sequence[Group],
    hear: Callable[[Sequence[Group]], list[Passage]],
    language: str | None,
    rounds: int = _MAX_ROUNDS,
) -> list[Passage]:
    """A passage per group. Unsure words earn one retry, and speech with no words as many as it takes."""
    passages = hear(groups)
    needs_retry = is_badly_heard if rounds == _MAX_ROUNDS else has_missed_speech
    retried = [
        rank
        for rank, group in enumerate(groups)
        if rounds
        and needs_retry(passages[rank])
        and sum(each.duration for each in group) >= _MIN_SPLIT_SECONDS
    ]
    if not retried:
        return passages
    halves = heard_with_retries(
        [half for at in retried for half in _halves(groups[at])], hear, language, rounds - 1
    )
    for rank, first, second in zip(retried, halves[::2], halves[1::2], strict=True):
        before = passages[rank]
        after = replace(
            before,
            words=tuple(joined([first, second], language)),
            missed_seconds=max(first.missed_seconds, second.missed_seconds),
            evidence=first.evidence + second.evidence,
        )
        if (
            after.missed_seconds < before.missed_seconds
            if has_missed_speech(before)
            else not is_badly_heard(after)
        ):
            passages[rank] = after
    return passages


def _halves(group: Group) -> tuple[Group, Group]:
    """Cut at the pause nearest to the middle, or else where the middle third is quietest."""
    if len(group) > 1:
        ends = np.cumsum([phrase.duration for phrase in group])
        count = 1 + int(np.abs(ends[:-1] - ends[-1] / 2).argmin())
        return group[:count], group[count:]
    (phrase,) = group
    third = len(phrase.voiced) // 3
    levels = phrase.samples[third * FRAME : 2 * third * FRAME].reshape(-1, FRAME).std(axis=1)
    at = third + int(np.convolve(np.pad(levels, 1, "edge"), np.ones(3), "valid").argmin())
    return (
        [Phrase(phrase.start, phrase.samples[: at * FRAME], phrase.voiced[:at])],
        [Phrase(phrase.start + at * FRAME_SECONDS, phrase.samples[at * FRAME :], phrase.voiced[at:])],
    )
