"""From the name of a Whisper model to its weights in CTranslate2's format, converted once."""

from pathlib import Path

from speechner.errors import UsageError
from speechner.recognisers.converted import converted_folder
from speechner.storage.locations import cache_folder
from speechner.storage.pretrained import cache_name, is_fetched

_FAMILY = "whisper"
SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")
_ALIASES = {"turbo": "large-v3-turbo"}


def source_of(model: str) -> str:
    """The Hugging Face name or the folder that `model` stands for. A size wins over a folder of its name."""
    size = _ALIASES.get(model, model)
    if size in SIZES:
        return f"openai/whisper-{size}"
    if not Path(model).is_dir() and (model.count("/") != 1 or model.startswith((".", "/"))):
        raise UsageError(
            f"unknown recogniser {model}: give parakeet, {', '.join(SIZES)}, a Hugging Face name or a folder"
        )
    return model


def converted_weights(source: str) -> Path:
    if (Path(source) / "model.bin").is_file():
        return Path(source)
    return converted_folder(_FAMILY, source, Path(__file__).with_name("conversion.py"))


def is_cached(source: str) -> bool:
    """Whether the weights can be had with no network."""
    return (
        Path(source).is_dir()
        or (cache_folder() / _FAMILY / cache_name(source)).is_dir()
        or is_fetched(source)
    )
