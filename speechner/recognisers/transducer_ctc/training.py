"""Training a word head on what Parakeet hears of a manifest, and tuning its search."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from speechner.acoustic.settings import AcousticSettings
from speechner.acoustic.word_head.examples import Lesson
from speechner.acoustic.word_head.lining_up import lined_up
from speechner.acoustic.word_head.steps import Steps
from speechner.acoustic.word_head.training import train_word_head
from speechner.annotation.targets import Level
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
from speechner.decoding.pool import SearchPool
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tuning import tune
from speechner.errors import SpeechnerError, UsageError
from speechner.recognisers.sources import portable
from speechner.recognisers.transducer_ctc.clips import heard_clips
from speechner.recognisers.transducer_ctc.front_end import ParakeetFrontEnd
from speechner.recognisers.transducer_ctc.model import TransducerModel
from speechner.training.device import choose_device

log = logging.getLogger(__name__)

_MAX_WEIGHT = 1000
# The words are nearly settled before the search, so the language model needs a lighter hand than for letters.
_GRID = {
    "lm_weight": (0.0, 0.1, 0.2, 0.35, 0.5, 0.75),
    "tag_bonus": (-0.5, 0.0, 0.25, 0.5, 1.0, 1.5),
    "nesting_weight": (0.0, 0.25, 0.5, 1.0),
}


def train_on_transducer(
    train: Iterable[Utterance],
    dev: Iterable[Utterance],
    settings: AcousticSettings,
    workdir: Path,
    *,
    level: Level = "full",
    init: TransducerModel | None = None,
    device: str = "auto",
    feature_folder: Path | None = None,
) -> TransducerModel:
    """As `train_acoustic`. A line with no audio is learned as text alone."""
    chosen_device, folder = choose_device(device), feature_folder or workdir / "features"
    encoder = init.head.encoder if init else settings.encoder
    assert encoder is not None
    if not encoder.frozen:
        raise UsageError("encoder.frozen: Parakeet cannot be fine-tuned here")
    front_end = ParakeetFrontEnd(encoder.name, device=device)
    # A retry would cost as much again on every clip that is unlike real speech.
    front_end.retries = False
    encoder = encoder.model_copy(update={"name": portable(front_end.source)})
    limit = settings.training.max_left_out_share

    def lessons() -> Iterator[Lesson]:
        clips = []
        for line in train:
            if line.audio:
                clips.append(line)
            else:
                yield Lesson(line.transcript, None, _weight_of(line))
        for line, heard in _usable(front_end, clips, folder, "train", limit):
            steps, transcript = lined_up(line.transcript, heard, encoder.max_heard_wer)
            yield Lesson(transcript, steps.sounds, _weight_of(line))
        front_end.unload()

    head = train_word_head(
        lessons(),
        _dev_steps(front_end, list(dev), folder, encoder.max_heard_wer, limit),
        settings.model_copy(update={"encoder": encoder}),
        workdir,
        chosen_device,
        sound_width=front_end.sound_width,
        level=level,
        init=init.head if init else None,
    )
    return TransducerModel(head, device, folder)


def tune_on_transducer(
    model: TransducerModel, search: WeightedSearch, dev: Sequence[Utterance], jobs: int, max_clips: int
) -> BeamSettings:
    """The settings with the fewest errors on at most `max_clips` evenly spaced lines."""
    head, lines = model.head, dev[:: max(1, math.ceil(len(dev) / max_clips))]
    front_end = ParakeetFrontEnd(head.encoder.name, device=model.device)
    front_end.retries = False
    with TemporaryDirectory(prefix="speechner-") as scratch:
        pairs = _dev_steps(front_end, lines, model.clips or Path(scratch), head.encoder.max_heard_wer, 1.0)
    clips = [head.posteriors(head.with_condensed(steps), reference.language) for steps, reference in pairs]
    references = [reference.keeping(head.units.labels.__contains__) for _, reference in pairs]
    with SearchPool(search, jobs) as pool:
        return tune(pool, clips, references, _GRID)


def _dev_steps(
    front_end: ParakeetFrontEnd, lines: Sequence[Utterance], folder: Path, max_wer: float | None, limit: float
) -> list[tuple[Steps, Transcript]]:
    if not lines:
        raise SpeechnerError("the dev manifest is empty")
    clips = _usable(front_end, [line for line in lines if line.audio], folder, "dev", limit)
    return [
        *((lined_up(line.transcript, heard, max_wer)[0], line.transcript) for line, heard in clips),
        *((Steps(line.words), line.transcript) for line in lines if not line.audio),
    ]


def _usable(
    front_end: ParakeetFrontEnd, lines: Sequence[Utterance], folder: Path, split: str, limit: float
) -> list[tuple[Utterance, Steps]]:
    """The log names the clips that cannot be read, and more than the share `limit` raise `SpeechnerError`."""
    usable = []
    for line, outcome in zip(lines, heard_clips(front_end, lines, folder), strict=True):
        if isinstance(outcome, SpeechnerError):
            log.warning("%s clip %s is left out: %s", split, line.id, outcome)
        else:
            usable.append((line, outcome))
    if (left_out := len(lines) - len(usable)) > limit * len(lines):
        raise SpeechnerError(
            f"{left_out} of {len(lines)} {split} clips are left out; "
            "mend them, or raise training.max_left_out_share"
        )
    return usable


def _weight_of(line: Utterance) -> float:
    weight = line.extra.get("weight", 1.0)
    if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 <= weight <= _MAX_WEIGHT:
        raise SpeechnerError(f'the line {line.id!r}: "weight" must be a number from 0 to {_MAX_WEIGHT}')
    return float(weight)
