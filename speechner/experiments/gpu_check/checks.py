"""The checks, each of which gives its figures, or fails without stopping the others."""

import copy
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch

from speechner.acoustic.deepspeech2 import DeepSpeech2
from speechner.acoustic.features import band_count
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.settings import AcousticSettings, acoustic_settings
from speechner.acoustic.training import train_acoustic
from speechner.audio.reading import read_samples
from speechner.cores import available_cores
from speechner.errors import SpeechnerError
from speechner.experiments.gpu_check.speed import CLIP_SECONDS, UNITS, step_speed
from speechner.experiments.gpu_check.tones import WORD_SECONDS, write_tones
from speechner.storage.text import read_json
from speechner.training.device import autocast, choose_precision, needs_loss_scaling
from speechner.training.loop import CURVES

log = logging.getLogger(__name__)

Figures = dict[str, Any]

_TINY = {
    "features": {"mel_bands": 24},
    "network": {"channels": 8, "layers": 1, "width": 48, "dropout": 0.0, "strides": [[2, 2], [2, 2]]},
    "augment": {"speed": 0.03, "frequency_masks": 0, "time_masks_per_second": 0.0},
    "training": {"epochs": 12, "batch_seconds": 4.0, "learning_rate": 0.015},
}
# The gap allowed between two gradients, as a share of their size. A GPU convolves float32 in 19 bits.
_TOLERANCES = {torch.float32: 0.05, torch.float16: 0.15, torch.bfloat16: 0.25}
_LOSS_SCALE = 1024.0
_MAX_WER = 20.0
_MAX_POSTERIOR_GAP = 0.02
_DISTINCT_CLIPS = 50
_TIMED_STEPS = 10


class Outcome(NamedTuple):
    """`fault` is None if the check passed."""

    name: str
    figures: Figures
    fault: str | None
    seconds: float


def describe(device: torch.device) -> Figures:
    described: Figures = {"device": "cpu", "cores": available_cores(), "torch": str(torch.__version__)}
    if device.type == "cuda":
        card = torch.cuda.get_device_properties(device)
        described |= {
            "device": card.name,
            "gigabytes": round(card.total_memory / 1e9),
            "compute_capability": f"{card.major}.{card.minor}",
            "cuda": torch.version.cuda,
            "cudnn": torch.backends.cudnn.version(),
        }
    return described


@dataclass(frozen=True)
class DeviceCheck:
    """`settings` are those of the model that is timed, and `steps` is the length of its epoch."""

    device: torch.device
    settings: AcousticSettings
    steps: int

    def run(self) -> Iterator[Outcome]:
        own = choose_precision(self.settings.training.precision, self.device)
        precisions = [torch.float32, own, *[torch.float16] * (self.device.type == "cuda")]
        with TemporaryDirectory(prefix="speechner-check-") as folder:
            for precision in dict.fromkeys(precisions):
                yield _outcome(f"gradients in {_name(precision)}", partial(self._gradients, precision))
            yield _outcome(f"learning in {_name(own)}", partial(self._learning, Path(folder), own))
            yield _outcome(
                "speed", partial(step_speed, self.settings, self.device, min(self.steps, _TIMED_STEPS))
            )
            yield _outcome("feeding", partial(self._feeding, Path(folder)))

    def _gradients(self, precision: torch.dtype) -> Figures:
        """A padded batch must give the gradient that the CPU gives it in float32."""
        settings = acoustic_settings("small", _TINY, {"network": {"layers": 2}})
        torch.manual_seed(0)
        network = DeepSpeech2(settings.network, bands := band_count(settings.features), UNITS)
        lengths, targets = torch.tensor([200, 150, 90]), torch.randint(1, UNITS, (3, 10))
        features = torch.randn(3, 200, bands) * (torch.arange(200) < lengths[:, None])[..., None]

        def gradient(device: torch.device, precision: torch.dtype) -> torch.Tensor:
            own = copy.deepcopy(network).to(device)
            scale = _LOSS_SCALE if needs_loss_scaling(own, device, precision) else 1.0
            with autocast(device, precision):
                log_probs, kept = own(features.to(device), lengths.to(device))
            loss = torch.nn.functional.ctc_loss(
                log_probs.transpose(0, 1), targets.to(device), kept, torch.full((3,), 10)
            )
            parts = torch.autograd.grad(scale * loss, list(own.parameters()))
            return torch.cat([part.flatten() for part in parts]).cpu() / scale

        expected = gradient(torch.device("cpu"), torch.float32)
        gap = float((gradient(self.device, precision) - expected).norm() / expected.norm())
        if not gap <= _TOLERANCES[precision]:
            raise SpeechnerError(f"the gradient differs from the CPU's by {gap:.0%}")
        return {"gap_from_cpu": round(gap, 4)}

    def _learning(self, folder: Path, precision: torch.dtype) -> Figures:
        """A tiny model must learn, come back from its checkpoint, and give the same output on the CPU."""
        settings = acoustic_settings("small", _TINY, {"training": {"precision": _name(precision)}})
        train, dev = write_tones(folder / "train.wav", 48, 4, 0), write_tones(folder / "dev.wav", 8, 4, 1)
        fit = partial(train_acoustic, train, dev, settings, folder / "learning", device=str(self.device))
        model = fit()
        fit().save(folder / "resumed")
        wer = min(row["dev_wer"] for row in read_json(folder / "learning" / CURVES))
        if wer > _MAX_WER:
            raise SpeechnerError(f"a model that should learn its tones has a WER of {wer:.0f}")
        clips = [read_samples(folder / "dev.wav", 0, 2)]
        here, on_cpu = (item.posteriors(clips)[0] for item in (model, AcousticModel.load(folder / "resumed")))
        if (
            not (gap := float(abs(np.exp(here.log_probs) - np.exp(on_cpu.log_probs)).max()))
            <= _MAX_POSTERIOR_GAP
        ):
            raise SpeechnerError(f"once resumed and saved, its probabilities on the CPU differ by {gap:.2f}")
        return {"dev_wer": round(wer, 1), "gap_from_cpu": round(gap, 4)}

    def _feeding(self, folder: Path) -> Figures:
        """One real epoch, with its loaders, features and augmentation."""
        training = self.settings.training.model_copy(update={"epochs": 1})
        count = self.steps * max(1, int(training.batch_seconds / CLIP_SECONDS))
        words = round(CLIP_SECONDS / WORD_SECONDS)
        clips = write_tones(folder / "long.wav", min(count, _DISTINCT_CLIPS), words, 2)
        settings = self.settings.model_copy(update={"training": training})
        train_acoustic(
            islice(cycle(clips), count), clips[:1], settings, folder / "feeding", device=str(self.device)
        )
        (row,) = read_json(folder / "feeding" / CURVES)
        return {
            "audio_seconds_per_second": round(count * CLIP_SECONDS / row["seconds"], 1),
            "share_waiting_for_data": round(row["waiting_share"], 3),
            "skipped_steps": row["skipped_steps"],
        }


def _name(precision: torch.dtype) -> str:
    return str(precision).removeprefix("torch.")


def _outcome(name: str, check: Callable[[], Figures]) -> Outcome:
    log.info("checking %s", name)
    start_time = time.monotonic()
    try:
        figures, fault = check(), None
    # CUDA reports its faults, and a lack of memory, as RuntimeError.
    except (SpeechnerError, RuntimeError) as error:
        figures, fault = {}, str(error).partition("\n")[0] or type(error).__name__
    return Outcome(name, figures, fault, round(time.monotonic() - start_time, 1))
