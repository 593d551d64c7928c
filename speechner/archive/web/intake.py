"""The recordings that wait to be decoded and added to the archive, and how far each has got."""

import logging
import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from speechner.archive.indexing import Decoding, index_inputs, pending_audio
from speechner.archive.inputs import sorted_inputs
from speechner.archive.store import Archive
from speechner.archive.web.links import address
from speechner.archive.web.refusals import Refusal
from speechner.archive.web.worker import Priority, Worker
from speechner.corpora.result_fields import rounded, without_none
from speechner.errors import SpeechnerError
from speechner.progress import reporting_to

log = logging.getLogger(__name__)


@dataclass
class Job:
    """`progress` runs from 0 to 1, where it is known. `recording` is the id that the archive gave it."""

    path: Path
    state: Literal["waiting", "loading", "decoding", "done", "failed"] = "waiting"
    progress: float | None = None
    recording: str | None = None
    partial: bool = False
    error: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def is_finished(self) -> bool:
        return self.state in ("done", "failed")

    def to_dict(self) -> dict[str, Any]:
        return without_none(
            id=self.id,
            name=self.path.name,
            state=self.state,
            progress=rounded(self.progress, 3),
            recording=self.recording,
            link=self.recording and address("/recordings", self.recording),
            partial=self.partial or None,
            error=self.error,
        )


class Intake:
    """Nothing but the files is stored: after a restart, `add_folder` finds those that were not finished."""

    def __init__(self, archive: Archive, worker: Worker) -> None:
        self._archive, self._worker = archive, worker
        self.uploads = archive.folder / f"{archive.path.stem}-uploads"
        self._jobs: dict[str, Job] = {}
        self._latest: dict[Path, Job] = {}
        self._lock = threading.Lock()
        self._folders = self._scanned = 0

    def add(self, path: Path, language: str | None = None, priority: Priority = Priority.UPLOAD) -> Job:
        """Queue a recording, unless it is already in the queue."""
        with self._lock:
            if (earlier := self._latest.get(path)) and not earlier.is_finished:
                return earlier
            if earlier:
                self._jobs.pop(earlier.id, None)
            self._latest[path] = job = Job(path)
            self._jobs[job.id] = job
        self._worker.submit(lambda: self._run(job, language), priority)
        return job

    def add_folder(self, folder: Path) -> None:
        """Queue the folder's new or changed recordings or, if it has none, take in its results."""
        self._folders += 1
        self._worker.submit(lambda: self._scan(folder), Priority.UPLOAD)

    @property
    def is_scanning(self) -> bool:
        """Whether a folder is still to be looked through."""
        return self._scanned < self._folders

    def jobs(self) -> list[Job]:
        """Oldest first."""
        with self._lock:
            return list(self._jobs.values())

    def job(self, name: str) -> Job:
        """Raises `Refusal` if there is none of that id."""
        if job := self._jobs.get(name):
            return job
        raise Refusal("no-such-job", f"there is no job {name!r}; jobs are forgotten at a restart", 404)

    def forget_finished(self) -> None:
        with self._lock:
            self._jobs = {name: job for name, job in self._jobs.items() if not job.is_finished}

    def _scan(self, folder: Path) -> None:
        try:
            found = sorted_inputs([folder], self._archive.path)
            results = [path for path in found.transcripts if path.is_file()]
            # Nothing is decoded here: audio goes through the queue, where it can be watched.
            index_inputs(self._archive, results, Decoding(lambda lines: ()))
            for line in pending_audio(self._archive, found.audio):
                assert line.audio
                self.add(line.audio, priority=Priority.FOLDER)
        except (SpeechnerError, OSError) as error:
            log.error("%s", error)
        finally:
            self._scanned += 1

    def _run(self, job: Job, language: str | None) -> None:
        def report(description: str, done: float, total: float | None) -> None:
            # The other bars are those of a model's download.
            job.state = "decoding" if description == job.path.name else "loading"
            job.progress = min(1.0, done / total) if total else None

        try:
            job.state = "loading"
            with reporting_to(report):
                system = self._worker.system()
                job.state, job.progress = "decoding", None
                result = system.decode(job.path, language=language)
            job.recording, job.partial = self._archive.add(result).id, result.partial
            job.state, job.progress = "done", 1.0
        except Exception as error:
            # Whatever went wrong, the page must not wait for ever.
            log.error("%s", error, exc_info=not isinstance(error, SpeechnerError))
            job.error, job.state, job.progress = str(error) or type(error).__name__, "failed", None
