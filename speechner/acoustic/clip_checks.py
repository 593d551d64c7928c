"""Reading each clip once to see that it is sound. The user's cache remembers it for every phase and run."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from speechner import workers
from speechner.acoustic.clip_copies import Clip, ClipCopy
from speechner.audio.reading import SAMPLE_RATE, needs_decoding, read_samples
from speechner.cores import own_cores
from speechner.errors import SpeechnerError
from speechner.processes import in_processes
from speechner.progress import progress_bar
from speechner.storage.atomic import write_json
from speechner.storage.digests import digest_of
from speechner.storage.locations import cache_folder
from speechner.storage.text import read_json

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_CLIPS_PER_TASK = 100
# A check that is stopped loses no more than this.
_CLIPS_PER_SAVE = 10_000


class SoundClip(NamedTuple):
    digest: str
    sample_count: int
    needs_decoding: bool


def check_clips(
    clips: Sequence[Clip], title: str, copies: Path | None, max_seconds: float
) -> dict[Clip, SoundClip | str]:
    """What reading each clip found, or why it failed. A failure is not remembered, since it may not last.

    A clip of up to `max_seconds` that had to be decoded is kept in the folder `copies`, if there is one.
    """
    outcomes: dict[Clip, SoundClip | str] = dict(workers.by_leader(partial(_remembered, clips)))
    new = [clip for clip in dict.fromkeys(clips) if clip not in outcomes]
    if new:
        log.info("%s: %d new clips", title, len(new))
    with progress_bar(title, len(new) / workers.count()) as advance:

        def read(share: Sequence[Clip]) -> Iterator[SoundClip | str]:
            tasks = (share[at : at + _CLIPS_PER_TASK] for at in range(0, len(share), _CLIPS_PER_TASK))
            for results in in_processes(partial(_read, copies, max_seconds), tasks, own_cores()):
                advance(len(results))
                yield from results

        for start in range(0, len(new), _CLIPS_PER_SAVE):
            part = new[start : start + _CLIPS_PER_SAVE]
            found = dict(zip(part, workers.in_shares(part, read), strict=True))
            workers.by_leader(partial(_remember, found))
            outcomes |= found
    return outcomes


def _read(copies: Path | None, max_seconds: float, clips: Sequence[Clip]) -> list[SoundClip | str]:
    outcomes: list[SoundClip | str] = []
    for clip in clips:
        try:
            samples = read_samples(*clip)
        except SpeechnerError as error:
            outcomes.append(str(error))
            continue
        outcomes.append(sound := SoundClip(clip.digest(), len(samples), needs_decoding(clip.audio)))
        if copies and sound.needs_decoding and len(samples) <= max_seconds * SAMPLE_RATE:
            ClipCopy(clip, copies, sound.digest).keep(samples)
    return outcomes


def _by_record(clips: Sequence[Clip]) -> dict[Path, list[Clip]]:
    """The clips of one folder share a file of the cache."""
    by_folder: dict[Path, list[Clip]] = defaultdict(list)
    for clip in clips:
        by_folder[clip.audio.parent].append(clip)
    records: dict[Path, list[Clip]] = defaultdict(list)
    for folder, own in by_folder.items():
        with suppress(OSError, ValueError, RuntimeError):
            records[cache_folder() / "checked-clips" / f"{digest_of([folder.resolve()])}.json"] += own
    return records


def _load(record: Path) -> dict[str, SoundClip]:
    with suppress(SpeechnerError, KeyError, TypeError):
        content = read_json(record)
        if content["format_version"] == FORMAT_VERSION:
            return {row[0]: SoundClip(*row) for row in content["clips"]}
    return {}


def _remembered(clips: Sequence[Clip]) -> dict[Clip, SoundClip]:
    found = {}
    for record, own in _by_record(clips).items():
        known = _load(record)
        for clip in own if known else ():
            with suppress(OSError, ValueError, RuntimeError, KeyError):
                found[clip] = known[clip.digest()]
    return found


def _remember(outcomes: Mapping[Clip, SoundClip | str]) -> None:
    sound = {clip: outcome for clip, outcome in outcomes.items() if isinstance(outcome, SoundClip)}
    for record, own in _by_record(list(sound)).items():
        known = _load(record) | {sound[clip].digest: sound[clip] for clip in own}
        try:
            write_json(record, {"format_version": FORMAT_VERSION, "clips": list(known.values())})
        except SpeechnerError as error:
            log.warning("%s, so the next run will check these clips again", error)
            return
