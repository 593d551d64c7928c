"""From the name of a Whisper model to its weights in CTranslate2's format, converted once."""

import hashlib
import logging
from pathlib import Path

from speechner.errors import SpeechnerError, UsageError
from speechner.storage.conversion import convert_apart
from speechner.storage.pretrained import cache_name, cached_folder, fetch

log = logging.getLogger(__name__)

SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")
_ALIASES = {"turbo": "large-v3-turbo"}


def source_of(model: str) -> str:
    """The Hugging Face name or the folder that `model` stands for. A size wins over a folder of its name."""
    size = _ALIASES.get(model, model)
    if size in SIZES:
        return f"openai/whisper-{size}"
    if not Path(model).is_dir() and (model.count("/") != 1 or model.startswith((".", "/"))):
        raise UsageError(
            f"unknown recogniser {model}: give one of {', '.join(SIZES)}, a Hugging Face name or a folder"
        )
    return model


def converted_weights(source: str) -> Path:
    folder = Path(source)
    if (folder / "model.bin").is_file():
        return folder
    name = _fingerprint(folder) if folder.is_dir() else cache_name(source)
    return cached_folder(f"whisper/{name}", lambda target: _convert(source, target))


def _fingerprint(folder: Path) -> str:
    """A name that changes when the folder is trained again."""
    weights = sorted(folder.resolve().glob("*.safetensors"))
    if not weights:
        raise SpeechnerError(
            f"{folder} holds no Whisper weights, as safetensors or as CTranslate2's model.bin"
        )
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    return f"local--{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"


def _convert(source: str, target: Path) -> None:
    original = fetch(source)
    log.info("Converting %s; this happens once", source)
    convert_apart(source, Path(__file__).with_name("conversion.py"), original, target)
