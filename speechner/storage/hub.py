"""Downloading a model's files from the Hugging Face hub, and saying what to do when that fails."""

import errno
import os
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from speechner.errors import SpeechnerError
from speechner.storage.downloads import download_progress

_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_SETTINGS = ("*config.json", "model.safetensors.index.json")
_TOKENISER = ("*token*.json", "vocab.*", "merges.txt", "normalizer.json", "*.model")
_ANSWER_SECONDS = 8


def download_model(repo: str) -> tuple[Path, list[str]]:
    """The model's folder in the Hugging Face cache, and its files' names. Raises `SpeechnerError`."""
    try:
        return _download(repo)
    except SpeechnerError:
        raise
    # The client's HTTP library, and so the class of a network error, changes with its version.
    except Exception as error:
        if found := already_downloaded(repo):
            return found
        raise SpeechnerError(_advice(repo, error)) from error


def already_downloaded(repo: str) -> tuple[Path, list[str]] | None:
    """A whole model that another tool fetched, as in a Hugging Face cache copied to a machine offline."""
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(repo, "model.safetensors")
    if not isinstance(weights, str):
        return None
    folder = Path(weights).parent.absolute()
    files = sorted(path.name for path in folder.iterdir() if path.is_file())
    is_whole = "config.json" in files and ("tokenizer.json" in files or "vocab.json" in files)
    return (folder, files) if is_whole else None


def _download(repo: str) -> tuple[Path, list[str]]:
    names = _file_names(repo)
    weights = _matching(names, _WEIGHTS)
    if not weights:
        raise SpeechnerError(f"{repo} has no safetensors weights, the only kind that speechner loads")
    # The weights come last, so that a cache which holds them holds the rest.
    files = _matching(names, _SETTINGS + _TOKENISER) + weights
    titles = {name: repo if len(weights) == 1 else f"{repo}/{name}" for name in weights}
    paths = [_download_file(repo, name, titles.get(name)) for name in files]
    return Path(paths[0]).parent.absolute(), files


def _file_names(repo: str) -> list[str]:
    from huggingface_hub import model_info

    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            answer.set_result(model_info(repo, timeout=_ANSWER_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    # The client's own timeout leaves out the name look-up, and starts again for each of the hub's addresses.
    threading.Thread(target=ask, daemon=True).start()
    return [file.rfilename for file in answer.result(_ANSWER_SECONDS).siblings or ()]


def _matching(names: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    return [name for name in names if "/" not in name and any(fnmatch(name, each) for each in patterns)]


def _download_file(repo: str, name: str, title: str | None) -> str:
    """With a `title`, the size and the progress are shown, unless the file is in the cache already."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):
        """Draws nothing. The client tells the size and the bytes received only to a tqdm class."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})
            left = self.total and self.total - self.n
            self.advance = shown.enter_context(download_progress(title, left)) if title else None

        def update(self, n: float | None = 1) -> None:
            if self.advance and n:
                self.advance(n)

        # Without these two, a download through Xet opens a second bar and counts its bytes twice.
        def update_transfer(self, *arguments: Any, **options: Any) -> None:
            pass

        set_transfer_postfix_str = update_transfer

    with ExitStack() as shown:
        return hf_hub_download(repo, name, tqdm_class=Bar)


def _advice(repo: str, error: BaseException) -> str:
    from huggingface_hub import get_token
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError

    # The client reports some refusals as a file that it could not find.
    if isinstance(error.__cause__, HfHubHTTPError):
        error = error.__cause__
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if isinstance(error, GatedRepoError):
        return (
            f"{repo} is a gated model: accept its terms at https://huggingface.co/{repo}, "
            "then give that account's token with `hf auth login` or in HF_TOKEN"
        )
    if status in (401, 403) and get_token():
        return (
            f"cannot fetch {repo}, as Hugging Face refused your token: correct or unset HF_TOKEN, "
            "or run `hf auth login` again. Public models need no token"
        )
    if isinstance(error, RepositoryNotFoundError):
        return f"{repo} is neither a folder nor a Hugging Face model open to you"
    if status:
        later = ": try again later" if status == 429 or status >= 500 else ""
        return f"cannot fetch {repo}, as the hub answered with the HTTP status {status}{later}"
    number = error.errno if isinstance(error, OSError) else None
    cause = os.strerror(number) if number else type(error).__name__
    if number in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
        return f"cannot store {repo} ({cause}): make room, or set HF_HOME to another folder"
    return (
        f"{repo} is not in the cache and could not be fetched ({cause}): "
        "run `speechner download` with a network connection"
    )
