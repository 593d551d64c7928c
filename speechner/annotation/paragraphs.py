"""Cutting a transcript into the turns of its speakers, and into paragraphs to read."""

from collections.abc import Iterator
from itertools import pairwise

from speechner.annotation.pieces import pieces
from speechner.annotation.sentences import sentence_gaps
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import cut_at_speaker_changes, speaker_changes

# After a sentence, a pause ends any paragraph but a short one. A silence ends it anywhere.
_PAUSE_SECONDS, _SILENCE_SECONDS = 1.5, 5.0
# Lengths in tokens. A full paragraph ends with its sentence, and the longest ends at its best pause.
_SHORT, _FULL, _LONGEST = 30, 110, 220


def split_turns(transcript: Transcript) -> list[tuple[str | None, Transcript]]:
    """Each speaker with what they say until the next one speaks. An entity that spans a change is cut."""
    whole = cut_at_speaker_changes(transcript)
    gaps = [0, *speaker_changes(whole), len(whole.words)]
    turns = (whole.sliced(first, stop) for first, stop in pairwise(gaps))
    return [(first_speaker(turn), turn) for turn in turns]


def first_speaker(transcript: Transcript) -> str | None:
    return next((word.speaker for word in transcript.words if word.speaker), None)


def paragraphs(transcript: Transcript) -> list[tuple[int, int]]:
    """The range of words of each paragraph, its end excluded.

    A paragraph ends at each change of speaker. Within a turn it ends at a long pause, or after the sentence
    that fills it, and never inside an entity.
    """
    gaps, offset = [0], 0
    for _, turn in split_turns(transcript):
        for first, stop in pairwise([0, *_natural_gaps(turn), len(turn.words)]):
            ends = [stop - first]
            if stop - first > _LONGEST:
                ends = [end for _, end in pieces(turn.sliced(first, stop), lambda a, b: b - a <= _FULL)]
            gaps += (offset + first + end for end in ends if end)
        offset += len(turn.words)
    return list(pairwise(gaps))


def _natural_gaps(turn: Transcript) -> Iterator[int]:
    sentences = set(sentence_gaps(turn))
    inside = {gap for entity in turn.entities for gap in range(entity.first + 1, entity.stop)}
    first = 0
    for gap, (before, after) in enumerate(pairwise(turn.words), 1):
        pause = 0.0 if before.end is None or after.start is None else after.start - before.end
        if gap in sentences:
            ends = gap - first >= (_SHORT if pause >= _PAUSE_SECONDS else _FULL) or pause >= _SILENCE_SECONDS
        else:
            starts_word = not (after.glued or (is_punctuation(after.text) and after.text not in "«“"))
            ends = pause >= _SILENCE_SECONDS and starts_word and gap not in inside
        if ends:
            first = gap
            yield gap
