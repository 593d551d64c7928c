"""The default recogniser: Parakeet hears everything, and Whisper hears again only what is doubtful."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from speechner.audio.cutting import Phrase
from speechner.audio.reading import AudioReader
from speechner.errors import SpeechnerError
from speechner.languages.table import language_of
from speechner.recognisers.parakeet.doubts import Doubt, doubt_about, is_language_unsure
from speechner.recognisers.parakeet.passages import cut
from speechner.recognisers.parakeet.recogniser import Draft, ParakeetRecogniser
from speechner.recognisers.parakeet.revision import revised
from speechner.recognisers.parakeet.weights import LANGUAGES
from speechner.recognisers.recognition import ModelError, Recogniser, Recognition, Request
from speechner.recognisers.sources import SECOND_OPINION, portable, save_reference, short_name, split_pair
from speechner.recognisers.whisper.recogniser import WhisperRecogniser
from speechner.recognisers.whisper.windows import WINDOW_SECONDS
from speechner.storage.runtime import freeing_at_once

log = logging.getLogger(__name__)

# Results wait for Whisper's windows to fill, but no longer than this, so that a batch's journal keeps up.
_MAX_WAITING_RESULTS = 100
_MAX_WAITING_SECONDS = 1800.0
_QUEUED_SECONDS = 4 * WINDOW_SECONDS


@dataclass
class _Revision:
    """A draft, and whether Whisper has heard any of it."""

    draft: Draft
    heard_again: bool = False


@dataclass
class _Question:
    revision: _Revision
    rank: int
    doubt: Doubt
    phrases: Sequence[Phrase]


class SecondOpinionRecogniser(Recogniser):
    """`models` is a Parakeet model and a Whisper model, joined by `+`. Each is loaded when first needed."""

    def __init__(
        self, models: str, *, device: str = "auto", language: str | None = None, hints: Sequence[str] = ()
    ) -> None:
        fast, careful = split_pair(models)
        self.whisper = WhisperRecogniser(careful, device=device, language=language, hints=hints)
        self.parakeet = ParakeetRecogniser(fast, device=device, hints=hints)
        self._whisper_failed = self._parakeet_failed = False

    @property
    def language(self) -> str | None:
        return self.whisper.language

    def prepare(self) -> list[Path]:
        return [self.parakeet.prepare(), self.whisper.prepare()]

    def save(self, folder: Path) -> None:
        save_reference(
            folder, SECOND_OPINION, f"{portable(self.parakeet.source)}+{portable(self.whisper.source)}"
        )

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        waiting: list[_Revision | Recognition | SpeechnerError] = []
        questions: list[_Question] = []
        seconds = 0.0
        for outcome in self._first_pass([replace(r, language=r.language or self.language) for r in requests]):
            waiting.append(revision := _Revision(outcome) if isinstance(outcome, Draft) else outcome)
            if isinstance(revision, _Revision):
                seconds += revision.draft.reader.duration
                for question in self._questions(revision):
                    questions.append(question)
                    if (
                        sum(phrase.duration for each in questions for phrase in each.phrases)
                        >= _QUEUED_SECONDS
                    ):
                        self._answer(questions)
            if not questions or len(waiting) >= _MAX_WAITING_RESULTS or seconds >= _MAX_WAITING_SECONDS:
                self._answer(questions)
                yield from map(self._finished, waiting)
                waiting, seconds = [], 0.0
        self._answer(questions)
        yield from map(self._finished, waiting)

    def _first_pass(self, requests: Sequence[Request]) -> Iterator[Draft | Recognition | SpeechnerError]:
        """Parakeet's draft of each recording, or Whisper's result where Parakeet cannot give one."""

        def is_known(request: Request) -> bool:
            return not request.language or language_of(request.language).code in LANGUAGES

        drafts = self.parakeet.drafts(filter(is_known, requests))
        for request in requests:
            draft = self._next_draft(drafts) if is_known(request) and not self._parakeet_failed else None
            is_unsure = (
                isinstance(draft, Draft)
                and not request.language
                and is_language_unsure(draft.passages, draft.language)
            )
            if draft is None or (is_unsure and self._has_whisper()):
                yield from self.whisper.recognise([request])
            else:
                yield draft

    def _next_draft(self, drafts: Iterator[Draft | SpeechnerError]) -> Draft | SpeechnerError | None:
        try:
            return next(drafts)
        except ModelError as error:
            if not self.whisper.is_cached():
                raise
            log.warning("%s. Whisper is used alone, which is several times slower", error)
            self._parakeet_failed = True
            return None

    def _has_whisper(self) -> bool:
        if not self.whisper.is_loaded() and not self._whisper_failed:
            log.info("Loading Whisper, to hear the doubtful passages again")
            # Whisper takes twice its size while it loads.
            self.parakeet.unload()
            try:
                with freeing_at_once():
                    self.whisper.load()
            except ModelError as error:
                log.warning("%s. Parakeet is used alone, so its doubtful passages are not checked", error)
                self._whisper_failed = True
        return not self._whisper_failed

    def _questions(self, revision: _Revision) -> Iterator[_Question]:
        """The doubtful passages. The recording is read again for them, so that none of it had to be held."""
        draft = revision.draft
        if self._whisper_failed or not draft.language:
            return
        doubts = [doubt_about(passage, draft.language) for passage in draft.passages]
        while doubts and not doubts[-1]:
            doubts.pop()
        # Naming the track spares a second notice about the others.
        recording = replace(draft.request.recording, track=draft.request.recording.track or 1)
        groups = islice(cut(AudioReader(recording)), len(doubts))
        try:
            for rank, (doubt, phrases) in enumerate(zip(doubts, groups, strict=False)):
                if doubt:
                    yield _Question(revision, rank, doubt, phrases)
        except SpeechnerError as error:
            log.warning("%s. Its doubtful passages are not checked", error)

    def _answer(self, questions: list[_Question]) -> None:
        """Have Whisper hear them, revise their drafts, and empty the list."""
        by_language = defaultdict(list)
        for question in questions if questions and self._has_whisper() else ():
            by_language[question.revision.draft.language or ""].append(question)
        for language, own in by_language.items():
            heard = self.whisper.words_of([question.phrases for question in own], language)
            for question, words in zip(own, heard, strict=True):
                passages = question.revision.draft.passages
                passages[question.rank] = revised(passages[question.rank], words, question.doubt, language)
                question.revision.heard_again = True
        questions.clear()

    def _finished(self, outcome: _Revision | Recognition | SpeechnerError) -> Recognition | SpeechnerError:
        if not isinstance(outcome, _Revision):
            return outcome
        second = f"+{short_name(self.whisper.source)}" if outcome.heard_again else ""
        return outcome.draft.finished(self.parakeet.name + second)
