"""Cutting a transcript into sentences."""

from itertools import pairwise

from speechner.annotation.transcript import Transcript

_ENDINGS = frozenset({".", "!", "?", "…", "..."})


def sentence_gaps(transcript: Transcript) -> list[int]:
    """The gaps, outside every entity, where a capital follows a final stop that is not an initial's."""
    inside = {gap for entity in transcript.entities for gap in range(entity.first + 1, entity.stop)}
    tokens = transcript.tokens
    return [
        gap
        for gap in range(2, len(tokens))
        if tokens[gap - 1] in _ENDINGS
        and tokens[gap][0].isupper()
        and not (len(tokens[gap - 2]) == 1 and tokens[gap - 2].isupper())
        and gap not in inside
    ]


def split_sentences(transcript: Transcript) -> list[Transcript]:
    gaps = [0, *sentence_gaps(transcript), len(transcript.words)]
    return [transcript.sliced(first, stop) for first, stop in pairwise(gaps) if first < stop]
