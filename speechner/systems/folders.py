"""Which system a model folder holds, and saving a pipeline as one."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from speechner.errors import SpeechnerError, UsageError
from speechner.recognisers.whisper.recogniser import DEFAULT_MODEL, WhisperRecogniser
from speechner.storage.model_folder import read_description, writing_model
from speechner.systems.kinds import CTC, PIPELINE
from speechner.systems.system import System
from speechner.tagging.catalogue import SHIPPED_TAGGER, TAGGER_KINDS, load_tagger
from speechner.tagging.tagger import Tagger

if TYPE_CHECKING:
    from speechner.recognisers.ctc import CtcRecogniser


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    asr: str | None = None,
    language: str | None = None,
    hints: Sequence[str] = (),
    lm: str | os.PathLike[str] | None = None,
    device: str = "auto",
    jobs: int = 1,
    beam: Mapping[str, Any] | None = None,
    nbest: int = 1,
) -> System:
    """Open a model folder, or by default Whisper followed by the shipped French tagger.

    A folder that holds only a tagger gets Whisper as its recogniser, as does a pipeline when `asr` names a
    Whisper model. `hints` are names to favour. `lm`, `jobs`, `beam` (changes to its settings) and `nbest` are
    for a CTC model's beam search.
    """
    folder = SHIPPED_TAGGER if model is None else Path(model)
    kind = read_description(folder)["kind"]
    if kind not in (CTC, PIPELINE, *TAGGER_KINDS):
        raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, which cannot decode or tag by itself")
    tagger = None if kind == CTC else load_tagger(folder / "tagger" if kind == PIPELINE else folder, device)
    if kind in TAGGER_KINDS or (kind == PIPELINE and asr):
        if lm or beam or nbest != 1:
            raise UsageError(
                "a language model, beam settings and n-best lists serve a CTC model, "
                "and this system recognises with Whisper"
            )
        whisper = WhisperRecogniser(asr or DEFAULT_MODEL, device=device, language=language, hints=hints)
        return System(whisper, tagger, language)
    if asr:
        raise UsageError(f"{folder} recognises with its own CTC model, which takes no Whisper model")
    from speechner.recognisers.ctc import CtcRecogniser, ctc_folder

    recogniser = CtcRecogniser.load(
        ctc_folder(folder), device, jobs, lm=Path(lm) if lm else None, beam=beam, names=hints, nbest=nbest
    )
    return System(recogniser, tagger, language)


def save_pipeline(folder: Path, recogniser: "CtcRecogniser", tagger: Tagger) -> None:
    with writing_model(folder, PIPELINE) as staging:
        recogniser.save(staging / "recogniser")
        tagger.save(staging / "tagger")
