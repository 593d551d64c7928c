"""A CTC model with its search. It is the end-to-end system when its units hold tags, else a recogniser."""

from __future__ import annotations

import logging
import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from speechner.acoustic.device import choose_device
from speechner.acoustic.model import AcousticModel
from speechner.annotation.spoken import spoken_form
from speechner.annotation.transcript import Transcript, concatenate
from speechner.audio.cutting import Chunk, speech_chunks
from speechner.audio.levels import is_steady
from speechner.audio.reading import SAMPLE_RATE, AudioReader
from speechner.corpora.manifest import Utterance
from speechner.decoding.beam import BeamSearch, BeamSettings
from speechner.decoding.greedy import GreedySearch
from speechner.decoding.pool import SearchPool
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.tuning import MAX_TUNING_CLIPS, tune
from speechner.errors import SpeechnerError
from speechner.storage.model_folder import read_description, reading_model, writing_model
from speechner.systems.kinds import CTC, PIPELINE
from speechner.systems.recognition import Recognition, Request

log = logging.getLogger(__name__)

# A clip up to this long is decoded whole, as in training. A longer one is cut at its pauses.
CHUNK_SECONDS = 20.0
_CHUNKS_AT_ONCE = 64


@dataclass
class _Reading:
    """A request whose chunks are on their way through the network and the search."""

    request: Request
    reader: AudioReader
    parts: list[Transcript] = field(default_factory=list)
    error: SpeechnerError | None = None


@dataclass(frozen=True)
class CtcRecogniser:
    """Greedy unless it has a `beam` search, which runs in `jobs` processes."""

    acoustic: AcousticModel
    beam: BeamSearch | None = None
    language: str | None = None
    jobs: int = 1

    def with_lm(self, path: Path, settings: BeamSettings | None = None) -> CtcRecogniser:
        settings = settings or (self.beam.settings if self.beam else None)
        return replace(self, beam=BeamSearch(self.acoustic.units, path, settings))

    def tuned(self, dev: Sequence[Utterance], max_clips: int = MAX_TUNING_CLIPS) -> CtcRecogniser:
        """With the beam search's weights chosen on `dev`."""
        assert self.beam is not None
        clips, references = [], []
        for utterance in dev[:: max(1, math.ceil(len(dev) / max_clips))]:
            try:
                samples = np.concatenate(
                    [np.zeros(0, np.float32), *AudioReader(Request.of(utterance).recording)]
                )
            except SpeechnerError as error:
                log.warning("dev clip %s is left out of tuning: %s", utterance.id, error)
                continue
            clips += self.acoustic.posteriors([samples])
            reference = spoken_form(utterance.transcript, utterance.language or self.language)
            references.append(reference.keeping(self.acoustic.units.labels.__contains__))
        with SearchPool(self.beam, self.jobs) as pool:
            return self.with_lm(self.beam.lm_path, tune(pool, clips, references))

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        """Chunks are batched across recordings, and never more than a batch of them is held."""
        stream = self._chunks(requests)
        with ExitStack() as stack:
            pool = self.beam and stack.enter_context(SearchPool(self.beam, self.jobs))
            search: Callable[[list[Posteriors]], Iterable[Transcript]] = pool or self._greedy
            while batch := list(islice(stream, _CHUNKS_AT_ONCE)):
                found = iter(search(self.acoustic.posteriors([chunk.samples for _, chunk in batch if chunk])))
                for reading, chunk in batch:
                    if chunk:
                        reading.parts.append(
                            next(found).shifted(reading.request.recording.offset + chunk.start)
                        )
                    else:
                        yield reading.error or self._finished(reading)

    def _greedy(self, clips: list[Posteriors]) -> Iterable[Transcript]:
        return map(GreedySearch(self.acoustic.units), clips)

    def _chunks(self, requests: Iterable[Request]) -> Iterator[tuple[_Reading, Chunk | None]]:
        """Each recording's chunks, then None to mark its end."""
        for request in requests:
            reading = _Reading(request, AudioReader(request.recording))
            try:
                yield from ((reading, chunk) for chunk in _cut(reading.reader))
            except SpeechnerError as error:
                reading.error = error
            yield reading, None

    def _finished(self, reading: _Reading) -> Recognition:
        transcript = replace(concatenate(reading.parts), language=reading.request.language or self.language)
        return Recognition(transcript, reading.reader.duration, reading.reader.partial)

    def save(self, folder: Path) -> None:
        search = self.beam and {
            "lm": f"lm{self.beam.lm_path.suffix}",
            "beam": self.beam.settings.model_dump(),
        }
        with writing_model(folder, CTC, language=self.language, search=search) as staging:
            self.acoustic.save(staging / "acoustic")
            if self.beam:
                shutil.copyfile(self.beam.lm_path, staging / f"lm{self.beam.lm_path.suffix}")

    @classmethod
    def load(
        cls, folder: Path, device: str = "auto", jobs: int = 1, *, greedy: bool = False
    ) -> CtcRecogniser:
        chosen = choose_device(device)
        with reading_model(folder) as description:
            recogniser = cls(
                AcousticModel.load(folder / "acoustic").to(chosen), None, description["language"], jobs
            )
            if greedy or not (search := description["search"]):
                return recogniser
            return recogniser.with_lm(folder / Path(search["lm"]).name, BeamSettings(**search["beam"]))


def ctc_folder(folder: Path) -> Path:
    """Where a model folder keeps its CTC model, be it the whole system or a pipeline's recogniser."""
    kind = read_description(folder)["kind"]
    if kind not in (CTC, PIPELINE):
        raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, not a CTC system or a pipeline")
    return folder if kind == CTC else folder / "recogniser"


def _cut(reader: AudioReader) -> Iterator[Chunk]:
    blocks = iter(reader)
    head = [np.zeros(0, np.float32)]
    for block in blocks:
        head.append(block)
        if sum(map(len, head)) > CHUNK_SECONDS * SAMPLE_RATE:
            yield from speech_chunks(chain(head[1:], blocks), CHUNK_SECONDS)
            return
    # Features are normalised, so the network would hear words in amplified silence.
    if not is_steady(samples := np.concatenate(head)):
        yield Chunk(0.0, samples)
