"""Recognising dev and test material in other corpora, which share shows with ETAPE."""

from collections.abc import Iterable, Sequence

from speechner.annotation.transcript import Transcript
from speechner.languages.spoken import spoken_form

_PHRASE_WORDS = 8
# Two editions of a programme share their opening words, and nowhere near this many phrases.
_MAX_SHARED_PHRASES = 100


class HeldOutText:
    def __init__(self, transcripts: Iterable[Transcript]) -> None:
        self._phrases = {phrase for transcript in transcripts for phrase in _phrases(_said(transcript))}

    def is_in_show(self, transcripts: Iterable[Transcript]) -> bool:
        """Whether a show repeats held-out speech, whatever it is named and however it is cut."""
        lines = list(map(_said, transcripts))
        shared = _phrases([word for words in lines for word in words]) & self._phrases
        return len(shared) > min(_MAX_SHARED_PHRASES, sum(len(_phrases(words)) for words in lines) / 2)

    def holds(self, transcript: Transcript) -> bool:
        return self.is_in_line(_said(transcript))

    def is_in_line(self, words: Sequence[str]) -> bool:
        """Whether most of a line, given in spoken form, is held out."""
        own = _phrases(words)
        return 2 * len(own & self._phrases) > len(own)


def _said(transcript: Transcript) -> list[str]:
    return spoken_form(Transcript(transcript.words), transcript.language).tokens


def _phrases(words: Sequence[str]) -> set[int]:
    firsts = range(len(words) - _PHRASE_WORDS + 1)
    return {hash(tuple(words[first : first + _PHRASE_WORDS])) for first in firsts}
