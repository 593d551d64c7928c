"""A pretrained recogniser's weights in a faster form, made once and kept in the cache."""

import hashlib
import logging
from pathlib import Path

from speechner.errors import SpeechnerError
from speechner.storage.conversion import convert_apart
from speechner.storage.pretrained import cache_name, cached_folder, fetch

log = logging.getLogger(__name__)


def converted_folder(family: str, source: str, script: Path) -> Path:
    """`source` is a Hugging Face name or a folder. `script` is run with the original and the new folder."""

    def convert(target: Path) -> None:
        original = fetch(source)
        log.info("Converting %s; this happens once, and takes about a minute", source)
        convert_apart(source, script, original, target)

    name = _fingerprint(Path(source)) if Path(source).is_dir() else cache_name(source)
    return cached_folder(f"{family}/{name}", convert)


def _fingerprint(folder: Path) -> str:
    """A name that changes when the folder is trained again."""
    weights = sorted(folder.resolve().glob("*.safetensors"))
    if not weights:
        raise SpeechnerError(
            f"{folder} holds no Whisper weights, as safetensors or as CTranslate2's model.bin, "
            "and no Parakeet weights"
        )
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    return f"local--{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"
