"""Holding out part of a training set."""

from collections.abc import Sequence

from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.digests import digest_of


def hold_out(
    utterances: Sequence[Utterance], share: float, seed: int = 0
) -> tuple[list[Utterance], list[Utterance]]:
    """What is kept, and what is held out: `share` of the speakers if there are several, else of the lines."""
    by_speaker = len({utterance.speaker for utterance in utterances}) > 1
    groups = [(by_speaker and utterance.speaker) or utterance.id for utterance in utterances]
    ranked = sorted(set(groups), key=lambda name: digest_of([seed, name]))
    if len(ranked) < 2:
        raise SpeechnerError("at least two lines are needed to hold out a dev set")
    held = set(ranked[: min(max(1, round(share * len(ranked))), len(ranked) - 1)])
    pairs = list(zip(utterances, groups, strict=True))
    return [item for item, name in pairs if name not in held], [item for item, name in pairs if name in held]
