"""Naming speakers, and saying who speaks."""

from dataclasses import replace

from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import cut_at_speaker_changes
from speechner.archive.web.corrections.ranges import check_range


def rename_speaker(transcript: Transcript, speaker: str, name: str) -> Transcript:
    """Give `name` to all the words of `speaker`. If another speaker has that name, they become one."""
    words = (replace(word, speaker=name) if word.speaker == speaker else word for word in transcript.words)
    return replace(transcript, words=tuple(words))


def set_speaker(transcript: Transcript, first: int, stop: int, name: str) -> Transcript:
    """Give the words from `first` to `stop` to `name`. An entity that now has two speakers is cut in two."""
    check_range(transcript, first, stop)
    words = list(transcript.words)
    words[first:stop] = (replace(word, speaker=name) for word in words[first:stop])
    return cut_at_speaker_changes(replace(transcript, words=tuple(words)))
