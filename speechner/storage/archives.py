"""Fetching a public corpus from its pinned archive."""

import http.client
import shutil
import tarfile
import tempfile
import urllib.request
import zlib
from pathlib import Path

from speechner.errors import SpeechnerError
from speechner.storage.digests import digest_of
from speechner.storage.downloads import download_progress
from speechner.storage.locations import cache_folder
from speechner.storage.pretrained import cached_folder

MAX_UNPACKED_BYTES = 8 * 2**30
_TIMEOUT_SECONDS = 60


def github_archive(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.tar.gz"


def fetch_archive(name: str, url: str, option: str = "--corpus") -> Path:
    """The cache's folder that holds the unpacked tar archive. `option` is how a user gives a copy."""

    def build(folder: Path) -> None:
        try:
            with tempfile.TemporaryFile(dir=folder) as download:
                with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                    size = int(response.headers.get("Content-Length") or 0)
                    with download_progress(name, size, url) as advance:
                        while block := response.read(2**16):
                            advance(download.write(block))
                if download.tell() < size:
                    raise EOFError("the download was cut short")
                download.seek(0)
                with tarfile.open(fileobj=download) as archive:
                    _unpack(archive, folder)
        except (OSError, EOFError, tarfile.TarError, zlib.error, http.client.HTTPException) as error:
            cause = str(getattr(error, "reason", error)).partition("\n")[0]
            raise SpeechnerError(
                f"cannot fetch {name} ({cause}): unpack {url} and give its folder as {option}"
            ) from error

    return cached_folder(f"corpora/{name}-{digest_of([url])}", build)


def fetched_corpus_of(file: Path) -> Path | None:
    """The folder that `fetch_archive` gave, if the file lies in one."""
    corpora = (cache_folder() / "corpora").resolve()
    return next((folder for folder in file.resolve().parents if folder.parent == corpora), None)


def _unpack(archive: tarfile.TarFile, folder: Path) -> None:
    """Copies plain files only, with no link, owner or mode. Python 3.11.2 has no `extractall(filter=)`."""
    unpacked = 0
    for member in archive:
        if not member.isfile():
            continue
        unpacked += member.size
        if unpacked > MAX_UNPACKED_BYTES:
            raise tarfile.TarError("it unpacks to more than the limit of 8 GiB")
        target = (folder / member.name.lstrip("/")).resolve()
        if not target.is_relative_to(folder.resolve()):
            raise tarfile.TarError(f"{member.name} would be written outside its folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        content = archive.extractfile(member)
        assert content is not None
        with content, target.open("wb") as file:
            shutil.copyfileobj(content, file)
