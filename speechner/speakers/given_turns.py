"""Speakers from turns that are already known, such as those of another tool's RTTM file."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import Turn
from speechner.corpora.rttm import read_rttm
from speechner.errors import SpeechnerError
from speechner.recognisers.recognition import Recogniser, Recognition, Request
from speechner.speakers.words import SpokenWord, spoken_words, with_speakers
from speechner.speakers.wrapping import RecogniserWrapper

log = logging.getLogger(__name__)

# Turns that cover a word within this much of each other cover it equally.
_TIE_SECONDS = 0.02
_FAR_SECONDS = 2.0
_FAR_SHARE = 0.1


def with_turns(transcript: Transcript, turns: Sequence[Turn]) -> Transcript:
    """Give each timed word the speaker whose turn covers most of it, or else is nearest.

    Where turns overlap, a sentence stays with the speaker who began it. Entities are cut at changes.
    """
    return _with_turns(transcript, turns)[0]


def _with_turns(transcript: Transcript, turns: Sequence[Turn]) -> tuple[Transcript, float]:
    """Also the share of the words that are far from every turn."""
    words = sorted(spoken_words(transcript), key=lambda word: word.start)
    if not turns or not words:
        return transcript, 0.0
    speakers: list[str] = []
    far = 0
    continuing = None
    for word, near in zip(words, _nearby(words, turns), strict=True):
        # An overlap, or a distance if it is negative.
        covers = {turn: min(turn.end, word.end) - max(turn.start, word.start) for turn in near}
        most = max(covers.values())
        far += most < -_FAR_SECONDS
        tied = [turn for turn, cover in covers.items() if cover >= most - _TIE_SECONDS]
        # Failing that, it is the one who holds the floor: a recogniser rarely writes down a brief "yes".
        speakers.append(max(tied, key=lambda turn: (turn.speaker == continuing, turn.end)).speaker)
        continuing = None if word.ends_sentence else speakers[-1]
    return with_speakers(transcript, words, speakers), far / len(words)


def _nearby(words: Sequence[SpokenWord], turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    """For each word, every speaker's furthest-reaching turn so far, and the next turn to start."""
    waiting = sorted(turns, reverse=True)
    begun: dict[str, Turn] = {}
    for word in words:
        met = list(begun.values())
        while waiting and waiting[-1].start <= word.end:
            met.append(turn := waiting.pop())
            begun[turn.speaker] = max(begun.get(turn.speaker, turn), turn, key=lambda item: item.end)
        yield [*met, *waiting[-1:]]


class RttmRecogniser(RecogniserWrapper):
    """Wraps any recogniser, and gives its words the speakers of an RTTM file.

    The file names a recording by its audio file, with or without the extension, or by its line's id.

    Args:
        recogniser: The one that hears the words.
        path: The RTTM file, whose times count from the start of each audio file.

    Raises:
        SpeechnerError: The file cannot be read, or is not RTTM.
    """

    def __init__(self, recogniser: Recogniser, path: Path) -> None:
        super().__init__(recogniser)
        self._path = path
        self._turns = read_rttm(path)
        self._alike: dict[str, list[str]] = {}
        for name in self._turns:
            for key in {_key(name), _key(Path(name).name), _key(Path(name).stem)}:
                self._alike.setdefault(key, []).append(name)

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        """One outcome per request, in order. A recording that the file does not name gives an error."""
        requests = list(requests)
        alone = len(self._turns) == len({request.recording.name for request in requests}) == 1
        found = [self._turns_for(request, alone) for request in requests]
        outcomes = self.recogniser.recognise(
            request for request, turns in zip(requests, found, strict=True) if turns
        )
        for request, turns in zip(requests, found, strict=True):
            if not turns:
                yield SpeechnerError(
                    f"{request.recording.name}: {self._path} has no turns under this recording's name; "
                    f"its names are such as {next(iter(self._turns))!r}"
                )
            else:
                outcome = next(outcomes)
                yield outcome if isinstance(outcome, SpeechnerError) else self._given(request, outcome, turns)

    def _turns_for(self, request: Request, alone: bool) -> list[Turn]:
        file = Path(request.recording.name)
        # An id is a path where two files share a stem, and then it is the more exact name.
        paths = [request.id, request.id.rpartition(".")[0]] if "/" in request.id else []
        names = [*paths, file.name, file.stem, request.id]
        matches = [[name] for name in names if name in self._turns]
        matches += [self._alike.get(_key(name), []) for name in names]
        if match := next((match for match in matches if len(match) == 1), None):
            return self._turns[match[0]]
        if not alone:
            return []
        ((name, turns),) = self._turns.items()
        if isinstance(request.recording.source, Path):
            log.warning(
                "%s is about %r, not %r: its turns are used all the same", self._path, name, file.stem
            )
        return turns

    def _given(self, request: Request, heard: Recognition, turns: Sequence[Turn]) -> Recognition:
        transcript, far = _with_turns(heard.transcript, turns)
        if far > _FAR_SHARE:
            log.warning(
                "%s: %.0f%% of the words are far from every turn of %s, and take the nearest speaker",
                request.recording.name,
                100 * far,
                self._path,
            )
        others = [item._replace(transcript=with_turns(item.transcript, turns)) for item in heard.alternatives]
        return replace(heard, transcript=transcript, alternatives=others)


def _key(name: str) -> str:
    """RTTM has no room for spaces, so tools write underscores in their place."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFC", name).casefold())
