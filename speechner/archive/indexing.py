"""Filling an archive: taking results and other archives in, and decoding the audio that is new or changed."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from speechner.archive.adding import UNCHANGED, link, moved_row, row_at
from speechner.archive.history import History
from speechner.archive.inputs import audio_lines, read_transcripts, recordings_in, sorted_inputs
from speechner.archive.lines import outside
from speechner.archive.sources import (
    UNKNOWN,
    Fingerprint,
    Incoming,
    fingerprint_of,
    real_source,
    state_of,
    stored_fingerprint,
)
from speechner.archive.store import Archive
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError

log = logging.getLogger(__name__)

Decode = Callable[[Sequence[Utterance]], Iterable[Utterance | SpeechnerError]]

# No file has this digest, so a file that changed while it was decoded is decoded again.
_STALE = Fingerprint(-1, -1, "changed while it was decoded")


@dataclass(frozen=True)
class Decoding:
    """How audio is decoded.

    Attributes:
        decode: Gives a result or an error for each line, as `System.decode_all` does. It is called at most
            once, and only if there is something to decode.
        settings: Any text that stands for its options.
        again: Whether to decode again the audio whose results were made with other settings.
        choices: The `channel` and `track` that it decodes, if it does not mix them all.
    """

    decode: Decode
    settings: str = "default"
    again: bool = False
    choices: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Report:
    """`counts` holds how many recordings were `added`, `updated` and `unchanged`."""

    counts: Counter[str] = field(default_factory=Counter)
    failures: list[SpeechnerError] = field(default_factory=list)

    def fail(self, error: SpeechnerError) -> None:
        self.failures.append(error)
        log.error("%s", error)


def index_inputs(
    archive: Archive, paths: Iterable[Path], decoding: Decoding, shard: tuple[int, int] = (1, 1)
) -> Report:
    """Bring the archive up to date with audio files, folders, results, manifests and other archives.

    Each recording is saved as soon as it is done, so that the same call goes on after an interruption.

    Args:
        archive: The archive to fill.
        paths: The inputs. Results are taken in first, so that their audio is not decoded.
        decoding: How to decode.
        shard: `(i, n)` to take only every n-th recording, from the i-th.

    Returns:
        What was done. An input that fails is logged and listed there, and the others go on.

    Raises:
        SpeechnerError: The archive cannot be written, or a model cannot be loaded.
    """
    inputs, report, ranks = sorted_inputs(paths, archive.path), Report(), count()
    for error in inputs.errors:
        report.fail(error)

    def own_share(recordings: Iterable[Incoming]) -> Iterator[Incoming]:
        return (item for item in recordings if next(ranks) % shard[1] == shard[0] - 1)

    for path in inputs.archives:
        _take_in(archive, path, own_share(_recordings_of(path, report)), report)
    untranscribed, transcribed = [], set()
    for path in inputs.transcripts:
        try:
            lines, bare = read_transcripts(path)
        except SpeechnerError as error:
            report.fail(error)
            continue
        _warn_of_gaps(path, lines, bare)
        untranscribed += bare
        transcribed |= {audio.resolve() for audio in {line.audio for line in lines} if audio}
        recordings = own_share(recordings_in(lines, path, archive.folder))
        _take_in(archive, path, (_fingerprinted(archive, item) for item in recordings), report)
    named = transcribed | {audio.resolve() for audio in {line.audio for line in untranscribed} if audio}
    untranscribed += audio_lines(
        (path for path in inputs.audio if path.resolve() not in named), archive.folder
    )
    chosen = [replace(line, extra={**line.extra, **decoding.choices}) for line in untranscribed]
    wanted = list(own_share(recordings_in(chosen, archive.folder, archive.folder)))
    pending = _pending(archive, wanted, decoding)
    report.counts[UNCHANGED] += len(wanted) - len(pending)
    if pending:
        _decode(archive, pending, decoding, report)
    return report


def pending_audio(archive: Archive, paths: Iterable[Path]) -> list[Utterance]:
    """A line to decode for each audio file among `paths`, or in its folders, that is new or has changed.

    A file that was only moved or renamed is linked to its recording again, and is not among them.
    """
    lines = audio_lines(sorted_inputs(paths, archive.path).audio, archive.folder)
    recordings = list(recordings_in(lines, archive.folder, archive.folder))
    return [line for item in _pending(archive, recordings, None) for line in item.lines]


def prune(archive: Archive) -> int:
    """Remove the recordings whose audio file is gone, except the corrected ones. Gives their number."""
    gone = [item for item in archive.recordings(limit=None) if item.audio and not item.audio.exists()]
    if gone and len(gone) == archive.totals().recordings:
        raise SpeechnerError("no recording's audio is there, as when a disk is not mounted: none is removed")
    for item in gone:
        if item.corrected:
            log.warning("%s is gone, but its recording stays because it was corrected", item.audio)
        else:
            archive.remove(item.id)
    return sum(not item.corrected for item in gone)


def _take_in(archive: Archive, path: Path, recordings: Iterable[Incoming], report: Report) -> None:
    outcomes = Counter(stored.outcome for stored in archive.add_all(recordings))
    report.counts += outcomes
    if saved := outcomes.total() - outcomes[UNCHANGED]:
        log.info("saved %d from %s", saved, path)


def _warn_of_gaps(path: Path, lines: Sequence[Utterance], bare: Sequence[Utterance]) -> None:
    if not lines and not bare:
        log.warning("%s holds no line", path)
    if any(line.words for line in lines) and not any(line.transcript.entities for line in lines):
        log.warning("%s has no entities, so only its words can be found; `speechner tag` adds them", path)
    named = dict.fromkeys(line.audio for line in lines if line.audio)
    if absent := [audio for audio in named if state_of(audio) == UNKNOWN]:
        log.warning(
            "%s: %d of its %d audio files, such as %s, are not there; they can be searched, but not played",
            *(path, len(absent), len(named), absent[0]),
        )


def _recordings_of(path: Path, report: Report) -> Iterator[Incoming]:
    """Those of another archive, which is read a recording at a time so that it stays free for others."""
    try:
        other = Archive(path)
        with other.transaction() as database:
            numbers = [row[0] for row in database.execute("SELECT number FROM recordings ORDER BY number")]
        for number in numbers:
            with other.transaction() as database:
                rows = database.execute("SELECT * FROM recordings WHERE number = ?", [number]).fetchall()
                found = [_exported(database, row, other.folder) for row in rows]
            yield from found
    except SpeechnerError as error:
        report.fail(error)


def _exported(database: sqlite3.Connection, row: sqlite3.Row, folder: Path) -> Incoming:
    source = real_source(row, folder)
    history = History(database, row, source if row["has_audio"] else None)
    return Incoming(
        *(row["id"], history.decoded(), source, row["part"], stored_fingerprint(row)),
        *(row["settings"], row["indexed"], history.current().transcript if row["corrected"] else None),
    )


def _fingerprinted(archive: Archive, item: Incoming) -> Incoming:
    if not item.has_audio or state_of(item.source) == UNKNOWN:
        return item
    with archive.transaction() as database:
        row = row_at(database, archive.folder, item.source, item.part)
    return replace(item, fingerprint=fingerprint_of(item.source, stored_fingerprint(row) if row else UNKNOWN))


def _pending(archive: Archive, recordings: Sequence[Incoming], decoding: Decoding | None) -> list[Incoming]:
    """The recordings that need decoding, each with those of its lines that do."""
    pending, other_settings = [], 0
    for item in recordings:
        row = _unchanged_row(archive, item)
        differs = bool(row and decoding and row["settings"] != decoding.settings)
        lines = item.lines
        if row and not (differs and decoding and decoding.again):
            other_settings += differs and bool(row["settings"])
            lines = _undecoded_lines(archive, row, lines)
        if lines:
            pending.append(replace(item, lines=lines, fingerprint=state_of(item.source)))
    if other_settings:
        log.warning(
            "%d recordings were decoded with other options; --again decodes them again", other_settings
        )
    return pending


def _unchanged_row(archive: Archive, item: Incoming) -> sqlite3.Row | None:
    """The archive's recording of this very audio, if it has one. It learns where the file now is."""
    with archive.transaction() as database:
        row = row_at(database, archive.folder, item.source, item.part)
        same_size = "SELECT * FROM recordings WHERE size = ?"
        alike = [] if row else database.execute(same_size, [state_of(item.source).size]).fetchall()
    # A new file is read here only if it may be one that has moved.
    if not row and all(real_source(other, archive.folder).exists() for other in alike):
        return None
    known = stored_fingerprint(row) if row else UNKNOWN
    now = fingerprint_of(item.source, known)
    if now == UNKNOWN or (known.digest and known.digest != now.digest):
        return None
    if now != known:
        with archive.transaction("write") as database:
            if row := row or moved_row(database, archive.folder, item.part, now):
                link(database, archive.folder, row["number"], item.source, now)
    return row


def _undecoded_lines(archive: Archive, row: sqlite3.Row, lines: Sequence[Utterance]) -> list[Utterance]:
    if all(not line.offset and line.duration is None for line in lines):
        return []
    with archive.transaction() as database:
        done = History(database, row, None).decoded()
    # Lines of one manifest may overlap, and one of them may have failed.
    names = {line.id for line in done}
    shares_lines = any(line.id in names for line in lines)
    return [line for line in lines if line.id not in names] if shares_lines else outside(lines, done)


def _decode(archive: Archive, pending: Sequence[Incoming], decoding: Decoding, report: Report) -> None:
    log.info("decoding %d recording%s", len(pending), "s" * (len(pending) > 1))
    outcomes = iter(decoding.decode(list(chain.from_iterable(item.lines for item in pending))))
    for rank, item in enumerate(pending, 1):
        results = []
        for outcome in islice(outcomes, len(item.lines)):
            if isinstance(outcome, SpeechnerError):
                report.fail(outcome)
            else:
                results.append(outcome)
        if not results:
            continue
        now = fingerprint_of(item.source)
        fingerprint = now if now[:2] == item.fingerprint[:2] else _STALE
        done = replace(item, lines=results, fingerprint=fingerprint, settings=decoding.settings)
        (stored,) = archive.add_all([done])
        report.counts[stored.outcome] += 1
        log.info("saved %s (%d of %d)", stored.id, rank, len(pending))
        if any(result.partial for result in results):
            report.fail(SpeechnerError(f"{item.source}: truncated or damaged; what could be read is indexed"))
