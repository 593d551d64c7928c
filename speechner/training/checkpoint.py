"""A training run's whole state, in one safetensors file that is replaced atomically."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from speechner.errors import SpeechnerError
from speechner.storage.atomic import write_bytes

FORMAT_VERSION = 1
_OPTIMISERS = ("optimiser", "second optimiser")


@dataclass
class Position:
    """How far a run has come. `step` counts batches within `epoch`, and `curve` has a row per epoch."""

    epoch: int = 0
    step: int = 0
    loss_sum: float = 0.0
    finite_steps: int = 0
    seconds: float = 0.0
    best_epoch: int | None = None
    curve: list[dict[str, Any]] = field(default_factory=list)


class RunState:
    """What a run must remember to go on exactly. `identity` holds what may not change when it does."""

    def __init__(
        self,
        path: Path,
        identity: dict[str, Any],
        network: torch.nn.Module,
        optimisers: Sequence[torch.optim.Optimizer],
        scaler: torch.amp.GradScaler,
    ) -> None:
        self.path = path
        self.identity = json.loads(json.dumps(identity))
        self.network = network
        self.optimisers = dict(zip(_OPTIMISERS, optimisers, strict=False))
        self.scaler = scaler
        self.position = Position()
        self.best: dict[str, torch.Tensor] = {}

    def weights(self) -> dict[str, torch.Tensor]:
        """A copy of the network's state, without its frozen parameters."""
        frozen = {name for name, parameter in self.network.named_parameters() if not parameter.requires_grad}
        state = self.network.state_dict()
        return {name: value.detach().cpu().clone() for name, value in state.items() if name not in frozen}

    def save(self) -> None:
        tensors = {f"network/{name}": value for name, value in self.weights().items()}
        tensors |= {f"best/{name}": value for name, value in self.best.items()}
        for part, optimiser in self.optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {
                    f"{part}/{index}/{name}": value.cpu().contiguous() for name, value in moments.items()
                }
        metadata = {
            "format_version": FORMAT_VERSION,
            "identity": self.identity,
            "position": asdict(self.position),
            "scaler": self.scaler.state_dict(),
        }
        write_bytes(self.path, save(tensors, {"run": json.dumps(metadata)}))

    def resume(self) -> bool:
        """Load the saved state, and say whether there was one. Raises `SpeechnerError` if it does not fit."""
        if not self.path.exists():
            return False
        parts: dict[str, dict[str, torch.Tensor]] = {name: {} for name in ("network", "best", *_OPTIMISERS)}
        try:
            with safe_open(self.path, "pt") as file:
                metadata = json.loads(file.metadata()["run"])
                self._check(metadata)
                for key in file.keys():  # noqa: SIM118
                    part, _, name = key.partition("/")
                    parts[part][name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise SpeechnerError(f"{self.path} is damaged ({error}); delete it to start again") from error
        self.network.load_state_dict(parts["network"], strict=False)
        for part, optimiser in self.optimisers.items():
            moments: dict[int, dict[str, torch.Tensor]] = {}
            for key, value in parts[part].items():
                index, _, name = key.partition("/")
                moments.setdefault(int(index), {})[name] = value
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        if metadata["scaler"]:
            self.scaler.load_state_dict(metadata["scaler"])
        self.best, self.position = parts["best"], Position(**metadata["position"])
        return True

    def _check(self, metadata: dict[str, Any]) -> None:
        if metadata["format_version"] > FORMAT_VERSION:
            raise SpeechnerError(f"{self.path} was written by a newer speechner: upgrade to resume it")
        # Only what the saved run knew is compared, so that a setting added since does not lock it out.
        changed = [name for name, value in metadata["identity"].items() if self.identity.get(name) != value]
        if "labels" in changed:
            raise SpeechnerError(
                f"{self.path} was trained with other labels, and cannot be resumed. To carry a model over to "
                "new labels, transfer it: give it as --init, with a new --output"
            )
        if changed:
            raise SpeechnerError(
                f"{self.path} comes from a run with other {', '.join(changed)}; "
                "restore them to resume it, or choose a new --output"
            )
