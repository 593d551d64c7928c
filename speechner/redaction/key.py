"""The file that says who each pseudonym is. It only ever grows, and only its owner may read it."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from speechner.errors import SpeechnerError, UsageError
from speechner.redaction.pseudonyms import Pseudonyms
from speechner.storage.atomic import atomic_file, folder_lock, is_stream, real_path, write_errors
from speechner.storage.extensions import is_gzip
from speechner.storage.outputs import check_target
from speechner.storage.text import read_json

log = logging.getLogger(__name__)

DEFAULT_KEY_NAME = "pseudonyms.key.json"
_FORMAT, _VERSION = "speechner-pseudonym-key", 1
_LOCK_SECONDS = 60


def check_key(path: Path) -> None:
    """Raise `UsageError` or `SpeechnerError`, before any work, if `path` cannot serve as the key."""
    if is_stream(path) or is_gzip(path):
        raise UsageError(f"{path}: the key is a plain JSON file, which later runs read again")
    try:
        check_target(path)
    except SpeechnerError as error:
        raise type(error)(
            f"{error} (it is the key to the pseudonyms, which --key can put elsewhere)"
        ) from error
    _read(path)
    if path.exists() and sys.platform != "win32" and path.stat().st_mode & 0o077:
        log.warning("other users can read the key %s; `chmod 600` makes it private", path)


@contextmanager
def pseudonyms_in(path: Path) -> Iterator[Pseudonyms]:
    """Yield the pseudonyms of a key, which need not exist yet, and then add any new name to the file.

    Other runs wait meanwhile, so that no number is given twice. Raises `SpeechnerError` if the file is not
    a key, or cannot be written.
    """
    folder = real_path(path).parent
    with write_errors(path):
        folder.mkdir(parents=True, exist_ok=True)
    with folder_lock(folder, _LOCK_SECONDS) as held:
        if held is False:
            raise SpeechnerError(f"another run is using the key {path}; try again when it has finished")
        content = _read(path)
        entries = {entry["number"]: entry for entry in content["people"]}
        people = {number: entry["names"] for number, entry in entries.items()}
        yield (pseudonyms := Pseudonyms(people))
        if pseudonyms.people != people:
            # Any notes that the user added to the file stay.
            content["people"] = [
                entries.get(number, {}) | {"number": number, "names": names}
                for number, names in sorted(pseudonyms.people.items())
            ]
            with atomic_file(path) as staging:
                staging.touch(0o600)
                text = json.dumps(content, ensure_ascii=False, indent=2) + "\n"
                staging.write_bytes(text.encode(errors="replace"))


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {"format": _FORMAT, "version": _VERSION, "people": []}
    content = read_json(path)
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise UsageError(f"{path} is not a key to pseudonyms, and is left as it is; choose another --key")
    if content.get("version") != _VERSION:
        raise SpeechnerError(
            f"{path} is a key of version {content.get('version')}, and only version {_VERSION} is known"
        )
    people = content.get("people")
    if not isinstance(people, list) or not all(map(_is_entry, people)):
        raise SpeechnerError(f'{path}: each of "people" needs a "number" from 1 and a list of "names"')
    if len({entry["number"] for entry in people}) < len(people):
        raise SpeechnerError(f'{path}: two of "people" have the same "number"; put their names in one list')
    return content


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(names := entry.get("names"), list):
        return False
    has_number = type(entry.get("number")) is int and entry["number"] > 0
    return has_number and all(isinstance(name, str) and name.strip() for name in names)
