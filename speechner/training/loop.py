"""The training loop of every network: schedule, mixed precision, the best model on dev, exact resuming."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from speechner import workers
from speechner.errors import SpeechnerError
from speechner.progress import in_words, progress_bar
from speechner.storage.atomic import write_json
from speechner.training.checkpoint import RunState
from speechner.training.device import autocast, choose_precision, needs_loss_scaling
from speechner.training.optimisers import optimisers_for
from speechner.training.sequences import sum_over_workers
from speechner.training.settings import LoopSettings

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.safetensors"
CURVES = "curves.json"
_MAX_NON_FINITE_IN_A_ROW = 20
_WORTH_ANNOUNCING_SECONDS = 120


class Task(Protocol):
    """What is learned. Anything random in `load` must depend on the epoch and the items alone."""

    @property
    def network(self) -> torch.nn.Module: ...

    def identity(self) -> dict[str, Any]:
        """The labels, data and settings that a checkpoint must share with this run."""

    def plan(self, random: np.random.Generator) -> list[list[int]]:
        """An epoch's batches, as item numbers."""

    def load(self, batches: Sequence[Sequence[int]], epoch: int) -> Iterable[Any]: ...

    def loss(self, batch: Any) -> torch.Tensor:
        """With several workers, this one's part: the parts add up to the batch's loss."""

    def evaluate(self) -> dict[str, float | None]:
        """Figures on dev. The epoch with the lowest `dev_error` is kept, the latest on a tie or with none."""


def fit(
    task: Task,
    settings: LoopSettings,
    workdir: Path,
    device: torch.device,
    slower: Mapping[str, float] | None = None,
) -> list[dict[str, Any]]:
    """Train, or resume from `workdir`. Leaves the best weights in the network, and returns the curve.

    `slower` maps a prefix of parameter names to the share of the learning rate that they get.
    """
    with workers.holding(workdir):
        try:
            return _Run(task, settings, workdir, device, slower or {}).finish()
        except torch.OutOfMemoryError as error:
            raise SpeechnerError(
                f"{device} ran out of memory; lower the batch size in the settings"
            ) from error


class _Objective(torch.nn.Module):
    """The loss as a module for DDP. DDP averages the gradients, so it is scaled to make them add up."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.network, self.loss = task.network, task.loss

    def forward(self, batch: Any) -> torch.Tensor:
        return self.loss(batch) * workers.count()


class _Run:
    def __init__(
        self,
        task: Task,
        settings: LoopSettings,
        workdir: Path,
        device: torch.device,
        slower: Mapping[str, float],
    ) -> None:
        self.task, self.settings, self.workdir, self.device = task, settings, workdir, device
        self.network = task.network.to(device)
        self.parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        self.precision = choose_precision(settings.precision, device)
        self.optimisers = optimisers_for(self.network, settings, slower)
        is_scaled = needs_loss_scaling(self.network, device, self.precision)
        self.scaler = torch.amp.GradScaler(device.type, enabled=is_scaled)
        self.state = RunState(
            workdir / CHECKPOINT, task.identity(), self.network, self.optimisers, self.scaler
        )
        self.objective: torch.nn.Module = _Objective(task)
        if workers.count() > 1:
            self.objective = torch.nn.parallel.DistributedDataParallel(
                self.objective, process_group=workers.group_for(device.type)
            )
            # The workers' statistics are equal already. As an argument, this warns from torch 2.13 on.
            self.objective.broadcast_buffers = False
        self.non_finite_in_a_row = 0
        self.saved_at = time.monotonic()

    def finish(self) -> list[dict[str, Any]]:
        if self.state.resume():
            log.info(
                "resuming after %d epochs and %d steps", self.state.position.epoch, self.state.position.step
            )
        position = self.state.position
        while position.epoch < self.settings.epochs:
            batches = self.task.plan(np.random.default_rng([self.settings.seed, position.epoch]))
            title = f"epoch {position.epoch + 1}/{self.settings.epochs}"
            with progress_bar(title, len(batches), position.step) as advance:
                waiting_share = self._train_epoch(batches, advance)
            self._end_epoch(title, len(batches), waiting_share)
        workers.by_leader(lambda: write_json(self.workdir / CURVES, position.curve))
        self.network.load_state_dict(self.state.best, strict=False)
        self.network.eval()
        log.info("keeping epoch %s", position.best_epoch)
        return position.curve

    def _train_epoch(
        self, batches: Sequence[Sequence[int]], advance: Callable[[float], None]
    ) -> float | None:
        """Gives the share of its time that it spent waiting for batches."""
        position = self.state.position
        self.network.train()
        clock, waited, earlier_seconds = time.monotonic(), 0.0, position.seconds
        for batch in self.task.load(batches[position.step :], position.epoch):
            waited += time.monotonic() - clock
            # Each step is seeded, so the checkpoint need not hold the state of the random generators.
            seed = np.random.SeedSequence([self.settings.seed, position.epoch, position.step])
            torch.manual_seed(int(seed.generate_state(workers.rank() + 1)[-1]))
            progress = (position.epoch + (position.step + 0.5) / len(batches)) / self.settings.epochs
            loss = self._update(batch, self._learning_rate(progress))
            self.non_finite_in_a_row = self.non_finite_in_a_row + 1 if loss is None else 0
            if self.non_finite_in_a_row >= _MAX_NON_FINITE_IN_A_ROW:
                raise self._diverged()
            if loss is not None:
                position.loss_sum += loss
                position.finite_steps += 1
            position.step += 1
            position.seconds += time.monotonic() - clock
            if (
                not self.non_finite_in_a_row
                and time.monotonic() - self.saved_at >= 60 * self.settings.checkpoint_minutes
            ):
                self._save()
            clock = time.monotonic()
            advance(1)
        return waited / seconds if (seconds := position.seconds - earlier_seconds) else None

    def _learning_rate(self, progress: float) -> float:
        """A linear warm-up, then a cosine decay to zero. `progress` goes from 0 to 1 over the run."""
        warmup = self.settings.warmup_share
        share = (
            progress / warmup
            if progress < warmup
            else (1 + math.cos(math.pi * (progress - warmup) / (1 - warmup))) / 2
        )
        return share * self.settings.learning_rate

    def _update(self, batch: Any, learning_rate: float) -> float | None:
        """One step, and its loss. A step that is not finite changes nothing, and gives None.

        If only the scaled gradient overflowed, the step is taken again at the scaler's lower scale.
        """
        for group in (group for optimiser in self.optimisers for group in optimiser.param_groups):
            group["lr"] = learning_rate * group["share"]
        norm_statistics = [buffer.clone() for buffer in self.network.buffers()]
        self.network.zero_grad()
        with autocast(self.device, self.precision):
            loss = self.objective(batch)
        self.scaler.scale(loss).backward()
        for optimiser in self.optimisers:
            self.scaler.unscale_(optimiser)
        norm = torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.max_gradient_norm)
        if workers.count() > 1:
            loss = sum_over_workers(loss) / workers.count()
        finite = bool(loss.isfinite() & norm.isfinite())
        if finite:
            for optimiser in self.optimisers:
                self.scaler.step(optimiser)
        else:
            for buffer, before in zip(self.network.buffers(), norm_statistics, strict=True):
                buffer.copy_(before)
        scale = self.scaler.get_scale()
        self.scaler.update()
        if not finite and loss.isfinite() and scale > 1:
            if (retried := self._update(batch, learning_rate)) is None:
                # The scale was not at fault, and would take thousands of steps to grow back.
                self.scaler.update(scale)
            return retried
        return loss.item() if finite else None

    def _end_epoch(self, title: str, steps: int, waiting_share: float | None) -> None:
        position = self.state.position
        if not position.finite_steps:
            raise self._diverged()
        self.network.eval()
        figures = {"train_loss": position.loss_sum / position.finite_steps, **self.task.evaluate()}
        if not all(math.isfinite(value) for value in figures.values() if value is not None):
            raise self._diverged()
        position.epoch += 1
        skipped = steps - position.finite_steps
        row: dict[str, Any] = {
            "epoch": position.epoch,
            **figures,
            "skipped_steps": skipped,
            "seconds": position.seconds,
            "waiting_share": waiting_share,
        }
        if "dev_error" not in row or all(row["dev_error"] <= old["dev_error"] for old in position.curve):
            position.best_epoch, self.state.best = position.epoch, self.state.weights()
        position.curve.append(row)
        shown = ", ".join(f"{name} {value:.3f}" for name, value in figures.items() if value is not None)
        left = position.seconds * (self.settings.epochs - position.epoch)
        outlook = f", about {in_words(left)} to go" if left >= _WORTH_ANNOUNCING_SECONDS else ""
        log.info("%s: %s (%.0f s%s)", title, shown.replace("_", " "), position.seconds, outlook)
        if skipped:
            log.warning("%d steps were skipped, their loss or gradient not being finite", skipped)
        position.step, position.loss_sum, position.finite_steps, position.seconds = 0, 0.0, 0, 0.0
        self._save()

    def _save(self) -> None:
        if not workers.rank():
            self.state.save()
            write_json(self.workdir / CURVES, self.state.position.curve)
        self.saved_at = time.monotonic()

    def _diverged(self) -> SpeechnerError:
        path = self.state.path
        saved = f"The last good checkpoint is {path}" if path.exists() else "No checkpoint was saved yet"
        return SpeechnerError(
            f"the loss is no longer finite in epoch {self.state.position.epoch + 1}: "
            f"lower the learning rate, or train in float32. {saved}"
        )
