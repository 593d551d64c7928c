"""Which system a model folder holds, and saving a pipeline as one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from speechner.errors import SpeechnerError, UsageError
from speechner.storage.model_folder import read_description, writing_model
from speechner.systems.kinds import CTC, PIPELINE
from speechner.systems.system import System
from speechner.systems.whisper import DEFAULT_MODEL, WhisperRecogniser
from speechner.tagging.catalogue import SHIPPED_TAGGER, TAGGER_KINDS, load_tagger
from speechner.tagging.tagger import Tagger

if TYPE_CHECKING:
    from speechner.systems.ctc import CtcRecogniser


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    asr: str | None = None,
    language: str | None = None,
    hints: Sequence[str] = (),
    lm: str | os.PathLike[str] | None = None,
    device: str = "auto",
    jobs: int = 1,
) -> System:
    """Open a model folder, or by default Whisper followed by the shipped French tagger.

    A folder that holds only a tagger gets Whisper as its recogniser, as does a pipeline when `asr` names a
    Whisper model. `hints` are names for Whisper. `lm` and `jobs` are for a CTC model's beam search.
    """
    folder = SHIPPED_TAGGER if model is None else Path(model)
    kind = read_description(folder)["kind"]
    if kind not in (CTC, PIPELINE, *TAGGER_KINDS):
        raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, which cannot decode or tag by itself")
    tagger = None if kind == CTC else load_tagger(folder / "tagger" if kind == PIPELINE else folder, device)
    if kind in TAGGER_KINDS or (kind == PIPELINE and asr):
        if lm:
            raise UsageError("a language model serves a CTC model, and this system recognises with Whisper")
        whisper = WhisperRecogniser(asr or DEFAULT_MODEL, device=device, language=language, hints=hints)
        return System(whisper, tagger, language)
    if asr or hints:
        raise UsageError(f"{folder} recognises with its own CTC model, which takes no Whisper model or hints")
    from speechner.systems.ctc import CtcRecogniser, ctc_folder

    recogniser = CtcRecogniser.load(ctc_folder(folder), device, jobs)
    return System(recogniser.with_lm(Path(lm)) if lm else recogniser, tagger, language)


def save_pipeline(folder: Path, recogniser: "CtcRecogniser", tagger: Tagger) -> None:
    with writing_model(folder, PIPELINE) as staging:
        recogniser.save(staging / "recogniser")
        tagger.save(staging / "tagger")
