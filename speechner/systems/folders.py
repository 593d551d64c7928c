"""Opening the system that a model folder holds, and saving a pipeline as one."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from speechner.errors import UsageError
from speechner.languages.table import language_of
from speechner.recognisers.catalogue import DEFAULT_RECOGNISER, open_recogniser
from speechner.recognisers.recognition import Recogniser
from speechner.storage.model_folder import named_model, writing_model
from speechner.systems.annotator import Annotator
from speechner.systems.kinds import PIPELINE, PIPELINE_PARTS, parts_of
from speechner.systems.rules import rules_after
from speechner.systems.system import System
from speechner.tagging.kinds import load_tagger
from speechner.tagging.tagger import Tagger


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
    speakers: str | int | os.PathLike[str] | None = None,
    speaker_model: str | os.PathLike[str] | None = None,
    annotators: Sequence[Annotator] = (),
) -> System:
    """Open a system. Pretrained weights are fetched and loaded only when they are first needed.

    Args:
        model: A model folder, or `end-to-end` for the shipped end-to-end model. By default, the shipped
            tagger. A folder that holds only a tagger gets the default recogniser.
        asr: Another recogniser for a tagger or a pipeline, named as for `speechner decode --asr`.
        language: The language of all inputs, such as `fr`. By default it is detected.
        hints: Names that may be said, as they should be spelled.
        lm: Another n-gram model for a CTC model's beam search.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        jobs: The number of processes of a CTC model's beam search.
        beam: Changes to the settings of that search, such as `{"width": 8}`.
        nbest: How many of that search's hypotheses each result lists.
        speakers: Who speaks: `auto`, their number, `channels`, or an RTTM file. By default, nobody is named.
        speaker_model: Another speaker encoder for `auto` or a number, as an ONNX file.
        annotators: Further steps, which run in order after the tagger and its rules.

    Returns:
        The system, whose `decode` takes audio and whose `tag` takes text.

    Raises:
        UsageError: An option is unknown, or does not apply to this model.
        SpeechnerError: The folder is not a model folder, or is damaged.
    """
    folder = language_of(language).tagger if model is None else named_model(model)
    parts = parts_of(folder)
    if asr and not parts.tagger:
        raise UsageError(f"{folder} is itself a recogniser, so it takes no other with --asr")
    tagger = load_tagger(parts.tagger, device) if parts.tagger else None
    recogniser = open_recogniser(
        asr or parts.recogniser or DEFAULT_RECOGNISER,
        device=device,
        jobs=jobs,
        language=language,
        hints=[hints] if isinstance(hints, str) else hints,
        lm=lm and Path(lm),
        beam=beam,
        nbest=None if nbest == 1 else nbest,
    )
    annotators = [*rules_after(parts.tagger or folder), *annotators]
    if speakers is not None or speaker_model is not None:
        from speechner.speakers.options import add_speakers

        recogniser, diarisers = add_speakers(recogniser, speakers, speaker_model, nbest)
        annotators = [*diarisers, *annotators]
    return System(recogniser, tagger, language, annotators)


def save_pipeline(folder: Path, recogniser: Recogniser, tagger: Tagger) -> None:
    """Write a model folder that holds a recogniser of any kind, followed by a tagger."""
    with writing_model(folder, PIPELINE) as staging:
        for save, place in zip((recogniser.save, tagger.save), PIPELINE_PARTS, strict=True):
            save(staging / place)
