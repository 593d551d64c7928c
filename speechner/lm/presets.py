"""Named settings for language models, kept in the top-level `lm` folder."""

from pydantic import Field

from speechner.errors import UsageError
from speechner.lm.estimation import MAX_ORDER, MIN_ORDER, Estimator
from speechner.settings import Settings, read_toml, validated
from speechner.storage.locations import bundled


class Preset(Settings):
    order: int = Field(ge=MIN_ORDER, le=MAX_ORDER)
    estimator: Estimator = "auto"


def preset_names() -> list[str]:
    return sorted(path.stem for path in bundled("lm").glob("*.toml"))


def load_preset(name: str) -> Preset:
    """The preset of this name. Raises `UsageError` if there is none, or if its file is wrong."""
    if name not in preset_names():
        raise UsageError(f"unknown LM preset {name!r}: choose from {', '.join(preset_names())}")
    path = bundled("lm") / f"{name}.toml"
    table = read_toml(path)
    try:
        return validated(Preset, table)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
