"""Named settings for language models, kept in the top-level `lm` folder."""

import tomllib

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from speechner.errors import UsageError
from speechner.lm.estimation import MAX_ORDER, MIN_ORDER, Estimator
from speechner.storage.locations import bundled
from speechner.storage.text import read_text


class Preset(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    order: int = Field(ge=MIN_ORDER, le=MAX_ORDER)
    estimator: Estimator = "auto"


def preset_names() -> list[str]:
    return sorted(path.stem for path in bundled("lm").glob("*.toml"))


def load_preset(name: str) -> Preset:
    if name not in preset_names():
        raise UsageError(f"unknown LM preset {name!r}: choose from {', '.join(preset_names())}")
    path = bundled("lm") / f"{name}.toml"
    try:
        return Preset.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from error
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise UsageError(f"{path}: {'; '.join(faults)}") from error
