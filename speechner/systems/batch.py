"""Decoding many inputs, with a journal from which a run that was killed goes on."""

import json
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from speechner import workers
from speechner.corpora.manifest import Utterance, from_record
from speechner.errors import SpeechnerError
from speechner.storage.atomic import write_errors
from speechner.storage.digests import digest_of, file_state
from speechner.storage.outputs import backing_up_if, check_target, write_output

log = logging.getLogger(__name__)

_JOURNAL = "journal"
_REPORT_SECONDS = 30
# The workers of torchrun hand their results to the leader this often.
_LINES_PER_WORKER = 32

Outcome = Utterance | SpeechnerError
Decode = Callable[[Sequence[Utterance]], Iterable[Outcome]]


class Journal:
    """A line per result, appended as it comes. One counts while its audio and the `options` are unchanged."""

    def __init__(self, path: Path, options: Any) -> None:
        self.path, self._options = path, digest_of([options])
        self._positions: dict[str, int] = {}
        with path.open("a+b") as file:
            file.seek(position := 0)
            for entry in file:
                # A kill may have cut the last line short.
                if not entry.endswith(b"\n"):
                    break
                self._positions[entry.partition(b" ")[0].decode(errors="replace")] = position
                position += len(entry)
            file.truncate(position)

    def key_of(self, line: Utterance) -> str:
        state = None
        with suppress(OSError, ValueError):
            state = line.audio and file_state(line.audio.resolve())
        return digest_of(
            [
                self._options,
                line.id,
                line.offset,
                line.duration,
                line.language,
                line.speaker,
                line.extra,
                state,
            ]
        )

    def __contains__(self, key: str) -> bool:
        return key in self._positions

    def add(self, key: str, result: Utterance) -> None:
        with write_errors(self.path), self.path.open("ab") as file:
            self._positions[key] = file.tell()
            file.write(f"{key} {json.dumps(result.to_dict())}\n".encode())
            file.flush()
            os.fsync(file.fileno())

    def result(self, key: str) -> Utterance:
        with self.path.open("rb") as file:
            file.seek(self._positions[key])
            try:
                record = json.loads(file.readline().partition(b" ")[2])
            except ValueError as error:
                raise SpeechnerError(
                    f"{self.path} is damaged; delete it to decode everything again"
                ) from error
        return from_record(record, Path(), str(self.path), need_text=True)


def decode_batch(
    lines: Sequence[Utterance],
    errors: Sequence[SpeechnerError],
    work: Decode,
    options: Any,
    base: Path,
    write: Callable[[Iterable[Utterance]], None],
) -> list[SpeechnerError]:
    """Gives the failures, `errors` first. The journal and their list are named after `base`.

    The journal stays until every input has a result, so that a second run tries only those that failed.
    If any failed, an earlier result that `write` replaces is kept under a backup name.
    """
    # filelock is slow to load.
    from speechner.storage.locks import LOCK_FILE

    folder, listing = (base.with_name(f"{base.name}.{suffix}") for suffix in ("progress", "failures.txt"))
    failures = list(errors)
    for error in errors:
        log.error("%s", error)
    check_target(listing)
    # The journal stays as long as our list does, so a list with no journal is the user's. A mark says so.
    users_listing = folder / "list-is-not-ours"
    with workers.holding(folder):
        if not workers.rank() and listing.exists() and not (folder / _JOURNAL).exists():
            users_listing.touch()
        journal = None if workers.rank() else Journal(folder / _JOURNAL, options)
        keys = {line.id: journal.key_of(line) for line in lines} if journal else {}
        waiting = set(
            workers.by_leader(lambda: [name for name, key in keys.items() if journal and key not in journal])
        )
        if len(waiting) < len(lines):
            log.info("resuming: %d of the %d inputs are done", len(lines) - len(waiting), len(lines))
        pending = [line for line in lines if line.id in waiting]
        for line, outcome in zip(pending, decode_with_progress(pending, work), strict=True):
            if isinstance(outcome, SpeechnerError):
                failures.append(outcome)
                log.error("%s", outcome)
            elif journal:
                journal.add(keys[line.id], outcome)
        if not journal:
            return []
        done = [key for key in keys.values() if key in journal]

        def results() -> Iterator[Utterance]:
            for outcome in with_truncations(map(journal.result, done)):
                if isinstance(outcome, Utterance):
                    yield outcome
                else:
                    failures.append(outcome)
                    log.error("%s", outcome)

        if done:
            with backing_up_if(lambda: bool(failures)):
                write(results())
    if failures:
        write_output(listing, (f"{error}\n" for error in failures), backup=users_listing.exists())
        users_listing.unlink(missing_ok=True)
        log.error("%d inputs failed, and are listed in %s", len(failures), listing)
        return failures
    for path in (users_listing if users_listing.exists() else listing, folder / _JOURNAL, folder / LOCK_FILE):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
    return []


def with_truncations(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    for outcome in outcomes:
        yield outcome
        if isinstance(outcome, Utterance) and outcome.partial:
            yield SpeechnerError(
                f"{outcome.audio}: truncated or damaged; "
                f"the {outcome.duration:.1f} s that could be read are decoded and marked partial"
            )


def decode_with_progress(lines: Sequence[Utterance], decode: Decode) -> Iterator[Outcome]:
    """Shared among any workers of torchrun. The time left is judged from the size of what is done."""
    sizes = _sizes(lines)
    total, done, started = sum(sizes), 0.0, time.monotonic()
    reported = started
    step = _LINES_PER_WORKER * workers.count() if workers.count() > 1 else max(1, len(lines))
    outcomes = (
        item for at in range(0, len(lines), step) for item in workers.in_shares(lines[at : at + step], decode)
    )
    for rank, (outcome, size) in enumerate(zip(outcomes, sizes, strict=True), 1):
        done += size
        if rank < len(lines) and (now := time.monotonic()) - reported >= _REPORT_SECONDS:
            left, reported = timedelta(seconds=round((now - started) * (total - done) / done)), now
            log.info("%d of %d done, about %s left", rank, len(lines), left)
        yield outcome


def _sizes(lines: Sequence[Utterance]) -> list[float]:
    if all(line.duration for line in lines):
        return [line.duration or 0.0 for line in lines]
    return [1.0 + (line.audio.stat().st_size if line.audio and line.audio.is_file() else 0) for line in lines]
