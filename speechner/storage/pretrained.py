"""Pretrained models: fetched once, converted once, and then used with no network."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from speechner.errors import SpeechnerError
from speechner.storage.atomic import atomic_folder, write_json
from speechner.storage.hub import already_downloaded, download_model
from speechner.storage.locations import cache_folder
from speechner.storage.text import read_json

log = logging.getLogger(__name__)


def fetch(repo: str) -> Path:
    """The folder of a Hugging Face model: its safetensors weights, settings and tokeniser.

    A local folder is returned as it is. The files stay in the Hugging Face cache, shared with other tools.
    Raises `SpeechnerError`, with what to do, if the model is not there and cannot be downloaded.
    """
    if Path(repo).is_dir():
        return Path(repo)
    receipt = _receipt_of(repo)
    folder = _received(receipt)
    if folder is None:
        with _one_at_a_time(receipt):
            folder = _received(receipt)
            if folder is None:
                folder, files = download_model(repo)
                write_json(receipt, {"folder": str(folder), "files": files})
    return folder


def is_fetched(repo: str) -> bool:
    """Whether `fetch` would find the whole model on this machine. It uses no network."""
    return Path(repo).is_dir() or bool(_received(_receipt_of(repo)) or already_downloaded(repo))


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


def _receipt_of(repo: str) -> Path:
    """The Hugging Face cache cannot tell a whole model from a download cut short, so this lists the files."""
    return cache_folder() / "fetched" / f"{cache_name(repo)}.json"


def _received(receipt: Path) -> Path | None:
    try:
        content = read_json(receipt)
        folder = Path(content["folder"])
        return folder if all((folder / name).is_file() for name in content["files"]) else None
    except (SpeechnerError, KeyError, TypeError):
        return None
