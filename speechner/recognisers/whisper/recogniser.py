"""Whisper as a recogniser of recordings of any length."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from speechner.annotation.tokens import retokenise
from speechner.annotation.transcript import Transcript, Word
from speechner.audio.cutting import Phrase, grouped, phrases
from speechner.audio.reading import AudioReader, Recording
from speechner.errors import SpeechnerError, UsageError
from speechner.languages.table import DEFAULT_LANGUAGE, language_of
from speechner.recognisers.chunked import timed_in_file, with_progress
from speechner.recognisers.recognition import ModelError, Recogniser, Recognition, Request
from speechner.recognisers.sources import WHISPER, portable, save_reference, short_name
from speechner.recognisers.spelling.mentions import with_one_spelling
from speechner.recognisers.spelling.name_list import NameList
from speechner.recognisers.whisper.cleaning import (
    mean_confidence,
    span_of,
    timed_in_order,
    without_credits,
    without_loops,
)
from speechner.recognisers.whisper.hints import (
    WINDOWS_PER_PROMPT,
    heard_with_long_list,
    heard_with_short_list,
)
from speechner.recognisers.whisper.weights import converted_weights, is_cached, source_of
from speechner.recognisers.whisper.windows import WINDOW_SECONDS, Window, packed
from speechner.storage.runtime import check_device, release_freed_memory

if TYPE_CHECKING:
    from speechner.recognisers.whisper.network import WhisperNetwork

DEFAULT_MODEL = "large-v3-turbo"
# French wins unless another language is this many times likelier, which matters only for short clips.
FRENCH_PRIOR = 20.0

_PASSAGE_GAP_SECONDS = 10.0
_MAX_RETRIES = 2
# Speech skipped once may well be a cough or a song, so its words must be convincing.
_MIN_RETRY_CONFIDENCE = 0.4


class WhisperRecogniser(Recogniser):
    """`model` is a size, a Hugging Face name or a folder. It is fetched and loaded when first needed.

    `language` is detected from the speech when it is None. `hints` are names, spelled as they should be.
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        device: str = "auto",
        language: str | None = None,
        hints: Sequence[str] = (),
    ) -> None:
        self.source = source_of(model)
        self.device = check_device(device)
        self.language = None if language is None else language_code(language)
        self.names = NameList(hints)
        self.hints = self.names.written

    def prepare(self) -> Path:
        """Fetch and convert the weights if the cache lacks them, and give their folder."""
        return converted_weights(self.source)

    def is_cached(self) -> bool:
        return is_cached(self.source)

    def is_loaded(self) -> bool:
        return "_network" in vars(self)

    def load(self) -> None:
        """Load the network now, and not when it is first needed."""
        _ = self._network

    def save(self, folder: Path) -> None:
        save_reference(folder, WHISPER, portable(self.source))

    def transcribe(self, recording: Recording, language: str | None = None) -> Recognition:
        """`language`, if given, replaces the recogniser's for this recording."""
        language = self.language if language is None else language_code(language)
        reader = AudioReader(recording)
        words: list[Word] = []
        speech = with_progress(phrases(reader, WINDOW_SECONDS), reader)
        for windows in self._batches(grouped(speech, WINDOW_SECONDS)):
            encoded = self._network.encode([window.samples for window in windows])
            language = language or self._language_of(windows, encoded)
            words += self._all_words(windows, encoded, language)
        release_freed_memory()
        words = with_one_spelling(
            retokenise(timed_in_order(words, 0.0, reader.duration)), language, self.names
        )
        transcript = Transcript(timed_in_file(words, reader), language=language)
        return Recognition(transcript, reader.duration, reader.partial, recogniser=short_name(self.source))

    def words_of(self, passages: Sequence[Sequence[Phrase]], language: str) -> list[list[Word]]:
        """The words of each passage. Passages share windows, even if they come from several recordings."""
        # They are laid far apart on one timeline, so that a word's time says whose it is.
        spacing = _PASSAGE_GAP_SECONDS + max(each[-1].end - each[0].start for each in passages)
        shifts = [rank * spacing - each[0].start for rank, each in enumerate(passages)]
        laid = [
            [replace(phrase, start=phrase.start + shift) for phrase in each]
            for each, shift in zip(passages, shifts, strict=True)
        ]
        found: list[list[Word]] = [[] for _ in passages]
        for windows in self._batches(packed(laid)):
            encoded = self._network.encode([window.samples for window in windows])
            for word in chain.from_iterable(self._words(windows, encoded, language)):
                found[int((span_of(word)[0] + _PASSAGE_GAP_SECONDS / 2) // spacing)].append(word)
        release_freed_memory()
        timed = (
            retokenise(timed_in_order(words, each[0].start, each[-1].end))
            for words, each in zip(found, laid, strict=True)
        )
        return [
            list(Transcript(tuple(words)).shifted(-shift).words)
            for words, shift in zip(timed, shifts, strict=True)
        ]

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        for request in requests:
            try:
                yield self.transcribe(request.recording, request.language)
            except ModelError:
                raise
            except SpeechnerError as error:
                yield error

    @cached_property
    def _network(self) -> WhisperNetwork:
        from speechner.recognisers.whisper.network import WhisperNetwork

        try:
            return WhisperNetwork(self.prepare(), self.device)
        except SpeechnerError as error:
            raise ModelError(str(error)) from error

    @cached_property
    def _has_long_list(self) -> bool:
        """Whether the hints are more than Whisper's prompt holds, which is about 40."""
        return not self._network.hints_fit(self.hints)

    def _batches(self, groups: Iterable[Sequence[Phrase]]) -> Iterator[list[Window]]:
        windows = map(Window, groups)
        for first in windows:
            size = self._network.batch_size
            size = min(size, WINDOWS_PER_PROMPT) if self._has_long_list else size
            yield [first, *islice(windows, size - 1)]

    def _language_of(self, windows: Sequence[Window], encoded: Any) -> str:
        votes: dict[str, float] = defaultdict(float)
        for window, probabilities in zip(windows, self._network.language_probabilities(encoded), strict=True):
            weighted = {
                code: p * (FRENCH_PRIOR if code == DEFAULT_LANGUAGE else 1)
                for code, p in probabilities.items()
            }
            total = sum(weighted.values())
            for code, weight in weighted.items():
                votes[code] += window.speech_seconds * weight / total
        return max(votes, key=votes.__getitem__)

    def _all_words(self, windows: Sequence[Window], encoded: Any, language: str) -> list[Word]:
        """Speech that the first pass leaves without words is gathered in new windows and decoded again."""
        heard = self._words(windows, encoded, language)
        words = [word for each in heard for word in each]
        for _ in range(_MAX_RETRIES):
            # A window that gave nothing would give nothing again, so its halves are tried apart.
            missed: list[Phrase] = []
            groups: list[Sequence[Phrase]] = []
            for window, found in zip(windows, heard, strict=True):
                if found:
                    missed += (phrase for stretch in window.missed(found) for phrase in stretch)
                elif window.speech_seconds > WINDOW_SECONDS / 4 and (half := len(window.phrases) // 2):
                    groups += (window.phrases[:half], window.phrases[half:])
            windows = [Window(group) for group in (*groups, *grouped(missed, WINDOW_SECONDS))]
            if not windows:
                break
            heard = self._words(windows, self._network.encode([each.samples for each in windows]), language)
            heard = [found if mean_confidence(found) >= _MIN_RETRY_CONFIDENCE else [] for found in heard]
            words += (word for each in heard for word in each)
            words = without_loops(sorted(words, key=lambda word: span_of(word)[0]))
        return words

    def _words(self, windows: Sequence[Window], encoded: Any, language: str) -> list[list[Word]]:
        lengths = [len(window.samples) for window in windows]
        decode = partial(self._network.decode, encoded, lengths, language)
        if self._has_long_list:
            heard = heard_with_long_list(decode, self.names, language, self._network.hints_fit)
        else:
            heard = heard_with_short_list(decode, self.hints)
        return [
            without_credits(without_loops(window.placed(words)))
            for window, words in zip(windows, heard, strict=True)
        ]


def language_code(language: str) -> str:
    """Whisper's code for a name such as `fr`, `fr-CA` or `French`."""
    known = language_of(language)
    if not known.package:
        from speechner.recognisers.whisper.network import LANGUAGE_CODES

        if known.code not in LANGUAGE_CODES:
            raise UsageError(f"unknown language {language}: give a code that Whisper knows, such as fr or en")
    return known.code
