"""A CTC model with its search. It is the end-to-end system when its units hold tags, else a recogniser."""

from __future__ import annotations

import logging
import math
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from speechner.acoustic.model import AcousticModel
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.audio.cutting import Chunk, speech_chunks
from speechner.audio.levels import is_steady
from speechner.audio.reading import SAMPLE_RATE, AudioReader
from speechner.corpora.manifest import Utterance
from speechner.decoding.beam import BeamSearch
from speechner.decoding.greedy import GreedySearch
from speechner.decoding.names import Names
from speechner.decoding.nbest import MAX_HYPOTHESES, Hypothesis, joined
from speechner.decoding.nesting import Nesting
from speechner.decoding.pool import Search, SearchPool
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tree_search import TreeSearch
from speechner.decoding.tuning import MAX_TUNING_CLIPS, tune
from speechner.errors import SpeechnerError, UsageError
from speechner.languages.spoken import spoken_form
from speechner.recognisers.recognition import Recognition, Request
from speechner.settings import validated
from speechner.storage.model_folder import read_description, reading_model, writing_model
from speechner.systems.kinds import CTC, PIPELINE
from speechner.training.device import choose_device

log = logging.getLogger(__name__)

# A clip up to this long is decoded whole, as in training. A longer one is cut at its pauses.
CHUNK_SECONDS = 20.0
_CHUNKS_AT_ONCE = 64


@dataclass
class _Reading:
    """A request whose chunks are on their way through the network and the search."""

    request: Request
    reader: AudioReader
    parts: list[list[Hypothesis]] = field(default_factory=list)
    error: SpeechnerError | None = None


@dataclass(frozen=True)
class CtcRecogniser:
    """Greedy unless it has a `beam` search, which runs in `jobs` processes and gives `nbest` hypotheses.

    `pairs` are the parents and children of its training set, and `nesting` its counts, where they are known.
    """

    acoustic: AcousticModel
    beam: Search | None = None
    language: str | None = None
    jobs: int = 1
    pairs: Sequence[tuple[str, str]] | None = None
    names: Sequence[str] = ()
    nbest: int = 1
    nesting: Nesting | None = None

    def knowing(self, trees: Iterable[Transcript]) -> CtcRecogniser:
        """With the pairs and the nesting of its training set. A search made afterwards uses them."""
        labels = set(self.acoustic.units.labels)
        if not labels:
            return replace(self, pairs=[])
        nesting = Nesting.of(spoken_form(tree, self.language).keeping(labels.__contains__) for tree in trees)
        return replace(self, pairs=nesting.pairs(), nesting=nesting)

    def with_lm(self, path: Path | None, settings: BeamSettings | None = None) -> CtcRecogniser:
        """The tree search can do without a language model."""
        units, settings = (
            self.acoustic.units,
            settings or (self.beam.settings if self.beam else BeamSettings()),
        )
        if settings.search == "tree":
            search = TreeSearch(units, path, settings, self._names(), self.pairs, self.nesting)
            return replace(self, beam=search)
        if not path or self.names or self.nbest > 1:
            raise UsageError(
                "pyctcdecode needs a language model, and takes no names or --nbest: choose --search tree"
            )
        return replace(self, beam=BeamSearch(units, path, settings))

    def _names(self) -> Names:
        names = Names(self.names, self.language)
        if unspelled := sorted(
            name for name in names.whole if self.acoustic.units.unknown_in(from_text(name))
        ):
            log.warning("the model cannot spell %d of the names, such as %r", len(unspelled), unspelled[0])
        return names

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
            search = partial(pool.best, count=self.nbest) if pool else self._greedy
            while batch := list(islice(stream, _CHUNKS_AT_ONCE)):
                found = iter(search(self.acoustic.posteriors([chunk.samples for _, chunk in batch if chunk])))
                for reading, chunk in batch:
                    if chunk:
                        start = reading.request.recording.offset + chunk.start
                        reading.parts.append(
                            [item._replace(transcript=item.transcript.shifted(start)) for item in next(found)]
                        )
                    else:
                        yield reading.error or self._finished(reading)

    def _greedy(self, clips: list[Posteriors]) -> list[list[Hypothesis]]:
        return [[Hypothesis(GreedySearch(self.acoustic.units)(clip))] for clip in clips]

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
        language, reader = reading.request.language or self.language, reading.reader
        found = [
            item._replace(transcript=replace(item.transcript, language=language))
            for item in joined(reading.parts, self.nbest)
        ]
        return Recognition(
            found[0].transcript, reader.duration, reader.partial, found if self.nbest > 1 else ()
        )

    def save(self, folder: Path) -> None:
        lm = self.beam.lm_path if self.beam else None
        search = self.beam and {"lm": lm and f"lm{lm.suffix}", "beam": self.beam.settings.model_dump()}
        trees = {"pairs": self.pairs, "nesting": self.nesting and self.nesting.rows}
        with writing_model(folder, CTC, language=self.language, search=search, **trees) as staging:
            self.acoustic.save(staging / "acoustic")
            if lm:
                shutil.copyfile(lm, staging / f"lm{lm.suffix}")

    @classmethod
    def load(
        cls,
        folder: Path,
        device: str = "auto",
        jobs: int = 1,
        *,
        greedy: bool = False,
        lm: Path | None = None,
        beam: Mapping[str, Any] | None = None,
        names: Sequence[str] = (),
        nbest: int = 1,
    ) -> CtcRecogniser:
        """`lm` and `beam` change the saved search. Any of the last four gives a greedy model a search."""
        if not 1 <= nbest <= MAX_HYPOTHESES:
            raise UsageError(f"an n-best list holds from 1 to {MAX_HYPOTHESES} hypotheses")
        chosen = choose_device(device)
        with reading_model(folder) as description:
            acoustic, pairs = AcousticModel.load(folder / "acoustic").to(chosen), description.get("pairs")
            pairs = pairs and [(parent, child) for parent, child in pairs]
            nesting = Nesting(rows) if (rows := description.get("nesting")) else None
            recogniser = cls(acoustic, None, description["language"], jobs, pairs, names, nbest, nesting)
            saved, needs_tree = description["search"], bool(names) or nbest > 1
            if greedy or not (saved or lm or beam or needs_tree):
                return recogniser
            # Weights saved with no search named were tuned for pyctcdecode, with no penalty on letters.
            unnamed = {"search": "tree" if needs_tree else "pyctcdecode", "unknown_letter_penalty": 0.0}
            settings = unnamed | saved["beam"] if saved else {}
            own_lm = folder / Path(saved["lm"]).name if saved and saved["lm"] else None
        return recogniser.with_lm(lm or own_lm, validated(BeamSettings, settings, beam or {}))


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
