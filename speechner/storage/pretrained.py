"""Pretrained models: fetched once, converted once, and then used with no network."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock, Timeout

from speechner.errors import SpeechnerError
from speechner.storage.atomic import atomic_folder, write_json
from speechner.storage.locations import cache_folder
from speechner.storage.text import read_json

log = logging.getLogger(__name__)

_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_SETTINGS = ("*config.json", "model.safetensors.index.json")
_TOKENISER = ("*token*.json", "vocab.*", "merges.txt", "normalizer.json", "*.model")


def fetch(repo: str) -> Path:
    """The folder of a Hugging Face model: its safetensors weights, settings and tokeniser.

    A local folder is returned as it is. The files stay in the Hugging Face cache, shared with other tools.
    """
    if Path(repo).is_dir():
        return Path(repo)
    # That cache cannot tell a whole model from a download cut short, so a receipt lists the files.
    receipt = cache_folder() / "fetched" / f"{cache_name(repo)}.json"
    folder = _received(receipt)
    if folder is None:
        with _one_at_a_time(receipt):
            folder = _received(receipt)
            if folder is None:
                folder, files = _download(repo)
                write_json(receipt, {"folder": str(folder), "files": files})
    return folder


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder `name`. If it is missing, `build` fills an empty one, which then appears whole."""
    folder = cache_folder() / name
    if not folder.is_dir():
        with _one_at_a_time(folder):
            if not folder.is_dir():
                with atomic_folder(folder) as staging:
                    build(staging)
    return folder


def cache_name(repo: str) -> str:
    """A model's name as one file name."""
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(repo)
    except ValueError as error:
        raise SpeechnerError(f"{repo} is neither a folder nor the name of a Hugging Face model") from error
    return repo.replace("/", "--")


@contextmanager
def _one_at_a_time(target: Path) -> Iterator[None]:
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Waiting for another process that is preparing %s", target.stem)
            lock.acquire()
    except OSError as error:
        raise SpeechnerError(
            f"cannot write in {target.parent}: {error.strerror}; set SPEECHNER_CACHE to another folder"
        ) from error
    try:
        yield
    finally:
        lock.release()


def _received(receipt: Path) -> Path | None:
    try:
        content = read_json(receipt)
        folder = Path(content["folder"])
        return folder if all((folder / name).is_file() for name in content["files"]) else None
    except (SpeechnerError, KeyError, TypeError):
        return None


def _matching(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if "/" not in name and any(fnmatch(name, each) for each in patterns)]


def _download(repo: str) -> tuple[Path, list[str]]:
    from huggingface_hub import hf_hub_download, model_info
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        info = model_info(repo, timeout=30)
        names = [file.rfilename for file in info.siblings or ()]
        if not _matching(names, _WEIGHTS):
            raise SpeechnerError(f"{repo} has no safetensors weights, the only kind that speechner loads")
        files = _matching(names, _SETTINGS + _TOKENISER) + _matching(names, _WEIGHTS)
        log.info("Fetching %s; this happens once", repo)
        paths = [hf_hub_download(repo, name) for name in files]
    except SpeechnerError:
        raise
    except RepositoryNotFoundError as error:
        raise SpeechnerError(f"{repo} is neither a folder nor a Hugging Face model open to you") from error
    # The client's HTTP library, and so the class of a network error, changes with its version.
    except Exception as error:
        if found := _already_downloaded(repo):
            return found
        cause = (
            os.strerror(error.errno) if isinstance(error, OSError) and error.errno else type(error).__name__
        )
        raise SpeechnerError(
            f"{repo} is not in the cache and could not be fetched ({cause}): "
            "run `speechner download` with a network connection"
        ) from error
    return Path(paths[0]).parent.absolute(), files


def _already_downloaded(repo: str) -> tuple[Path, list[str]] | None:
    """A model that has no receipt but is whole, as in a Hugging Face cache copied to a machine offline."""
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(repo, "model.safetensors")
    if not isinstance(weights, str):
        return None
    folder = Path(weights).parent.absolute()
    files = sorted(path.name for path in folder.iterdir() if path.is_file())
    is_whole = "config.json" in files and ("tokenizer.json" in files or "vocab.json" in files)
    return (folder, files) if is_whole else None
