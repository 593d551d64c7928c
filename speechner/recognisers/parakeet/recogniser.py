"""Parakeet as a recogniser of recordings of any length."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from speechner.annotation.transcript import Transcript, join_words
from speechner.audio.cutting import Phrase
from speechner.audio.reading import SAMPLE_RATE, AudioReader
from speechner.errors import SpeechnerError, UsageError
from speechner.languages.detection import likeliest_language
from speechner.languages.table import language_of
from speechner.recognisers.chunked import hear_in_batches, timed_in_file
from speechner.recognisers.parakeet.features import HOP, log_mel
from speechner.recognisers.parakeet.hotwords import with_listed_names
from speechner.recognisers.parakeet.joining import joined
from speechner.recognisers.parakeet.network import Transducer
from speechner.recognisers.parakeet.passages import Passage, cut, passage_of, samples_of
from speechner.recognisers.parakeet.retries import heard_with_retries
from speechner.recognisers.parakeet.search import Emission, greedy_search
from speechner.recognisers.parakeet.weights import DEFAULT_MODEL, LANGUAGES, converted_weights
from speechner.recognisers.recognition import ModelError, Recogniser, Recognition, Request
from speechner.recognisers.sources import PARAKEET, portable, save_reference, short_name
from speechner.recognisers.spelling.mentions import with_one_spelling
from speechner.recognisers.spelling.name_list import NameList
from speechner.storage.pretrained import fetch
from speechner.storage.runtime import check_device, load_on_best_device, release_freed_memory
from speechner.training.batching import pack_by_size

# Enough to find passages of like length, and to keep the search's matrices full.
_PASSAGES_AT_ONCE = 48


@dataclass
class Draft:
    """A recording's passages, before they are joined. `language` is None if it has no word to tell it by."""

    request: Request
    reader: AudioReader
    passages: list[Passage]
    language: str | None
    names: NameList = field(default_factory=NameList)

    def finished(self, recogniser: str) -> Recognition:
        words = with_one_spelling(joined(self.passages, self.language), self.language, self.names)
        transcript = Transcript(timed_in_file(words, self.reader), language=self.language)
        return Recognition(transcript, self.reader.duration, self.reader.partial, recogniser=recogniser)


class ParakeetRecogniser(Recogniser):
    """`model` is `parakeet`, a Hugging Face name or a folder. It is fetched and loaded when first needed.

    The network cannot be told a language. `language` is written in the results, or else found from the words.
    `hints` are names, spelled as they should be.
    """

    def __init__(
        self,
        model: str = PARAKEET,
        *,
        device: str = "auto",
        language: str | None = None,
        hints: Sequence[str] = (),
    ) -> None:
        self.source = DEFAULT_MODEL if model == PARAKEET else model
        self.device = check_device(device)
        self.language = language and _known(language)
        self.names = NameList(hints)

    @property
    def name(self) -> str:
        name = short_name(self.source)
        # Redaction allows for Parakeet's coarse times when it finds this word.
        return name if PARAKEET in name.lower() else f"{name} ({PARAKEET})"

    def prepare(self) -> Path:
        return converted_weights(self.source)

    def save(self, folder: Path) -> None:
        save_reference(folder, PARAKEET, portable(self.source))

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        for draft in self.drafts(requests):
            yield draft if isinstance(draft, SpeechnerError) else draft.finished(self.name)

    def drafts(self, requests: Iterable[Request]) -> Iterator[Draft | SpeechnerError]:
        for hearing in hear_in_batches(requests, cut, self._heard, _PASSAGES_AT_ONCE):
            request = hearing.request
            try:
                language = _known(request.language) if request.language else self.language
            except UsageError as error:
                hearing.error = hearing.error or SpeechnerError(f"{request.recording.name}: {error}")
            if hearing.error:
                yield hearing.error
                continue
            text = " ".join(join_words(passage.words) for passage in hearing.parts).strip()
            language = language or (likeliest_language(text) if text else None)
            yield Draft(request, hearing.reader, hearing.parts, language, self.names)

    def unload(self) -> None:
        """Give back the network's memory. It is loaded again if it is needed."""
        vars(self).pop("_network", None)
        release_freed_memory()

    @cached_property
    def _network(self) -> Transducer:
        def start(kind: str, index: int, precision: str, threads: int) -> Transducer:
            if kind == "cpu":
                from speechner.recognisers.parakeet.onnx_network import OnnxNetwork

                return OnnxNetwork(self.prepare())
            from speechner.recognisers.parakeet.torch_network import TorchNetwork

            return TorchNetwork(fetch(self.source), f"cuda:{index}")

        try:
            return load_on_best_device("Parakeet", Path(self.source), self.device, "int8", start)
        except SpeechnerError as error:
            raise ModelError(str(error)) from error

    def _heard(self, groups: Sequence[Sequence[Phrase]]) -> list[Passage]:
        return heard_with_retries(groups, self._passages, self.language)

    def _passages(self, groups: Sequence[Sequence[Phrase]]) -> list[Passage]:
        network = self._network
        features = [log_mel(samples_of(group), network.bands) for group in groups]
        by_rank: dict[int, np.ndarray] = {}
        for batch in pack_by_size(
            [len(each) * HOP / SAMPLE_RATE for each in features], network.batch_seconds
        ):
            by_rank.update(zip(batch, network.encode([features[rank] for rank in batch]), strict=True))
        encoded = [by_rank[rank] for rank in range(len(groups))]
        return [
            with_listed_names(
                self._passage(group, emissions, frames), emissions, frames, network, self.names, self.language
            )
            for group, frames, emissions in zip(groups, encoded, greedy_search(network, encoded), strict=True)
        ]

    def _passage(self, group: Sequence[Phrase], emissions: Sequence[Emission], frames: np.ndarray) -> Passage:
        return passage_of(group, emissions, self._network)


def _known(language: str) -> str:
    if (code := language_of(language).code) not in LANGUAGES:
        raise UsageError(
            f"Parakeet does not know the language {language}: leave out --asr, or choose a Whisper model"
        )
    return code
