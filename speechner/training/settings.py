"""Settings of the training loop."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from speechner.settings import Settings


class LoopSettings(Settings):
    epochs: PositiveInt = 30
    learning_rate: PositiveFloat = 5e-4
    # With `muon`, the matrices of the recurrent layers take orthogonalised steps. The default is AdamW alone.
    optimiser: Literal["adamw", "muon"] | None = None
    warmup_share: float = Field(default=0.15, ge=0, lt=1)
    weight_decay: float = Field(default=0.01, ge=0)
    max_gradient_norm: PositiveFloat = 5.0
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    checkpoint_minutes: float = Field(default=10.0, ge=0)
    seed: int = Field(default=0, ge=0, lt=2**32)


# These say how a run is carried out, not what it learns, so they may change when it resumes.
OPERATIONAL = frozenset({"precision", "checkpoint_minutes", "workers"})


def defining_settings(settings: Settings) -> dict[str, Any]:
    """The settings that shape what a run learns, under their dotted names."""
    flat: dict[str, Any] = {}
    for name, value in settings:
        if isinstance(value, Settings):
            flat |= {f"{name}.{key}": inner for key, inner in defining_settings(value).items()}
        elif name not in OPERATIONAL and value is not None:
            flat[name] = value
    return flat
