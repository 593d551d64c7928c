"""Saying who speaks."""

from dataclasses import replace

from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import cut_at_speaker_changes
from speechner.archive.web.corrections.ranges import check_range


def set_speaker(transcript: Transcript, first: int, stop: int, name: str) -> Transcript:
    """Give the words from `first` to `stop` to `name`. An entity that now has two speakers is cut in two."""
    check_range(transcript, first, stop)
    words = list(transcript.words)
    words[first:stop] = (replace(word, speaker=name) for word in words[first:stop])
    return cut_at_speaker_changes(replace(transcript, words=tuple(words)))
