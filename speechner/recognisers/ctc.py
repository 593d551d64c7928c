"""A CTC model with its search. It is the end-to-end system when its units hold tags, else a recogniser."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import Transcript
from speechner.audio.cutting import Chunk
from speechner.corpora.manifest import Utterance
from speechner.decoding.catalogue import build_search
from speechner.decoding.greedy import GreedySearch
from speechner.decoding.nbest import MAX_HYPOTHESES, joined
from speechner.decoding.nesting import Nesting
from speechner.decoding.pool import SearchPool
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tuning import MAX_TUNING_CLIPS
from speechner.errors import SpeechnerError, UsageError
from speechner.languages.spoken import spoken_form
from speechner.recognisers.chunked import Hearing, hear_in_batches, whole_or_cut
from speechner.recognisers.ctc_models import CtcModel, load_ctc_model
from speechner.recognisers.recognition import Recogniser, Recognition, Request
from speechner.recognisers.sources import CTC, PIPELINE, PIPELINE_RECOGNISER
from speechner.recognisers.transducer_ctc.model import TransducerModel
from speechner.settings import validated
from speechner.storage.model_folder import read_description, reading_model, writing_model

# A clip up to this long is decoded whole, as in training. A longer one is cut at its pauses.
CHUNK_SECONDS = 20.0
_CHUNKS_AT_ONCE = 64


@dataclass(frozen=True)
class CtcRecogniser(Recogniser):
    """Greedy unless it has a `beam` search, which runs in `jobs` processes and gives `nbest` hypotheses.

    `pairs` are the parents and children of its training set, and `nesting` its counts, where they are known.
    With `rules`, a system follows it with the rules for identifiers and personal details.
    """

    acoustic: CtcModel
    beam: WeightedSearch | None = None
    language: str | None = None
    jobs: int = 1
    pairs: Sequence[tuple[str, str]] | None = None
    names: Sequence[str] = ()
    nbest: int = 1
    nesting: Nesting | None = None
    rules: bool = False

    def with_nesting_of(self, trees: Iterable[Transcript]) -> CtcRecogniser:
        """With the pairs and the nesting of its training set. A search made afterwards uses them."""
        labels = set(self.acoustic.units.labels)
        if not labels:
            return replace(self, pairs=[])
        nesting = Nesting.of(spoken_form(tree, self.language).keeping(labels.__contains__) for tree in trees)
        return replace(self, pairs=nesting.pairs(), nesting=nesting)

    knowing = with_nesting_of

    def with_lm(self, path: Path | None, settings: BeamSettings | None = None) -> CtcRecogniser:
        """With a beam search. The tree search can do without a language model."""
        settings, names = settings or (self.beam.settings if self.beam else None), self.names
        if isinstance(self.acoustic, TransducerModel):
            settings, names = self.acoustic.search_settings(settings), ()
        search = build_search(
            self.acoustic.units,
            path,
            settings,
            names=names,
            language=self.language,
            pairs=self.pairs,
            nesting=self.nesting,
            nbest=self.nbest,
        )
        return replace(self, beam=search)

    def tuned(self, dev: Sequence[Utterance], max_clips: int = MAX_TUNING_CLIPS) -> CtcRecogniser:
        """With the settings under which its search makes the fewest errors on `dev`."""
        # Both import torch, which a model on Parakeet does not need in order to decode.
        from speechner.acoustic.search_tuning import tune_search
        from speechner.recognisers.transducer_ctc.training import tune_on_transducer

        assert self.beam is not None
        if isinstance(self.acoustic, TransducerModel):
            lines = [line.in_language(line.language or self.language) for line in dev]
            settings = tune_on_transducer(self.acoustic, self.beam, lines, self.jobs, max_clips)
        else:
            settings = tune_search(self.acoustic, self.beam, dev, self.language, self.jobs, max_clips)
        return self.with_lm(self.beam.lm_path, settings)

    def prepare(self) -> Path | Sequence[Path]:
        return self.acoustic.front_end.prepare() if isinstance(self.acoustic, TransducerModel) else ()

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        model, search = self.acoustic, self.beam or GreedySearch(self.acoustic.units)
        if isinstance(model, TransducerModel):
            yield from model.recognise(requests, search, self.nbest, self.names, self.language)
            return
        with SearchPool(search, self.jobs) as pool:

            def hear(chunks: list[Chunk]) -> Iterator[tuple[float, list[Hypothesis]]]:
                found = pool.best(model.posteriors([chunk.samples for chunk in chunks]), self.nbest)
                return zip((chunk.start for chunk in chunks), found, strict=True)

            cut = partial(whole_or_cut, max_seconds=CHUNK_SECONDS)
            for hearing in hear_in_batches(requests, cut, hear, _CHUNKS_AT_ONCE):
                yield hearing.error or self._finished(hearing)

    def _finished(self, hearing: Hearing[tuple[float, list[Hypothesis]]]) -> Recognition:
        request, reader = hearing.request, hearing.reader
        timed = [
            [
                item._replace(transcript=item.transcript.shifted(request.recording.offset + start))
                for item in part
            ]
            for start, part in hearing.parts
        ]
        found = [
            item._replace(transcript=replace(item.transcript, language=request.language or self.language))
            for item in joined(timed, self.nbest)
        ]
        alternatives = found if self.nbest > 1 else ()
        return Recognition(found[0].transcript, reader.duration, reader.partial, alternatives, CTC)

    def save(self, folder: Path) -> None:
        lm = self.beam.lm_path if self.beam else None
        search = self.beam and {"lm": lm and f"lm{lm.suffix}", "beam": self.beam.settings.model_dump()}
        trees = {"pairs": self.pairs, "nesting": self.nesting and self.nesting.rows}
        options = {"rules": True} if self.rules else {}
        with writing_model(folder, CTC, language=self.language, search=search, **trees, **options) as staging:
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
        with reading_model(folder) as description:
            acoustic, pairs = load_ctc_model(folder / "acoustic", device), description.get("pairs")
            pairs = pairs and [(parent, child) for parent, child in pairs]
            nesting = Nesting(rows) if (rows := description.get("nesting")) else None
            language, rules = description["language"], description.get("rules") is True
            recogniser = cls(acoustic, None, language, jobs, pairs, names, nbest, nesting, rules)
            saved, needs_tree = description["search"], bool(names) or nbest > 1
            if greedy or not (saved or lm or beam or needs_tree):
                return recogniser
            # Weights saved with no search named were tuned for pyctcdecode, with no penalty on letters.
            unnamed = {"search": "tree" if needs_tree else "pyctcdecode", "unknown_letter_penalty": 0.0}
            settings = unnamed | saved["beam"] if saved else {}
            own_lm = folder / Path(saved["lm"]).name if saved and saved["lm"] else None
        return recogniser.with_lm(lm or own_lm, validated(BeamSettings, settings, beam or {}))


def open_ctc(source: str, *, hints: Sequence[str] = (), **options: Any) -> CtcRecogniser:
    return CtcRecogniser.load(Path(source), names=hints, **options)


def ctc_folder(folder: Path) -> Path:
    """Where a model folder keeps its CTC model, be it the whole system or a pipeline's recogniser."""
    kind = read_description(folder)["kind"]
    if kind == PIPELINE:
        return ctc_folder(folder / PIPELINE_RECOGNISER)
    if kind != CTC:
        raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, not a CTC system or a pipeline")
    return folder
