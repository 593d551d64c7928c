"""Checking a result against its recording: what cannot be right is refused, and what is left out is named."""

import filecmp
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from speechner.annotation.tokens import is_punctuation
from speechner.audio.reading import OVERRUN_SECONDS_ALLOWED
from speechner.corpora.corrected.elan import read_elan
from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import read_number
from speechner.errors import SpeechnerError
from speechner.redaction.times import union
from speechner.storage.inputs import note_input

log = logging.getLogger(__name__)

# Times that leave their line by less than this are put down to rounding.
_STRAY_SECONDS_IGNORED = 0.05
# A short name fits in this much.
_UNCOVERED_SECONDS_ALLOWED = 0.3
# A line that states no duration is taken to cover this much after its last word.
_CLOSING_PAUSE_SECONDS = 5.0
_ITEMS_NAMED = 5


def read_result_for(audio: Path, result: Path) -> list[Utterance]:
    """The lines of the file `result` that are for the recording `audio`, in order of time.

    They are found by its path, else by its name, else they are all the lines if those are of one recording.
    Warns of lines that are left out or may be another's, and raises `SpeechnerError` if it is unclear.
    """
    # ELAN's file may link several recordings, each with its own offset.
    lines = read_elan(result, audio) if result.suffix.lower() == ".eaf" else read_labelled(result)
    files = [line.audio and line.audio.resolve() for line in lines]
    named = list(dict.fromkeys(filter(None, files)))
    for file in named:
        note_input(file)
    if not named and lines:
        return _in_order(_by_id(lines, audio, result))
    same = [file for file in named if file == audio.resolve()]
    alike = list(
        {
            file
            for line, file in zip(lines, files, strict=True)
            if line.audio and line.audio.stem == audio.stem
        }
    )
    own = next((choice[0] for choice in (same, alike, named) if len(choice) == 1), None)
    if own is None:
        raise SpeechnerError(f"{result} holds no result that is clearly that of {audio}")
    unnamed = _listed(line.id for line in lines if not line.audio)
    if unnamed and named[1:]:
        raise SpeechnerError(
            f"{result} is for several recordings, and these lines name none: {unnamed}; "
            'give them an "audio_filepath"'
        )
    if unnamed:
        log.warning("%s: these lines name no recording, and are applied to %s: %s", result, audio, unnamed)
    if named[1:]:
        others = _listed(str(file) for file in named if file != own)
        log.warning("%s: the lines for other recordings are left out: %s", result, others)
    if not same and not _is_copy(own, audio):
        log.warning("%s is the result of %s, and is applied to %s", result, own, audio)
    return _in_order(line for line, file in zip(lines, files, strict=True) if file in (own, None))


def results_by_recording(recordings: Sequence[Path], result: Path) -> dict[Path, list[Utterance]]:
    """The lines of `result`, a file or a folder, for each of several recordings that it covers.

    A line goes by its path, else by a file name that only one recording has: another's result would mask
    the wrong words. Raises `SpeechnerError` if a line may be that of any recording.
    """
    lines = read_labelled(result)
    by_path = {audio.resolve(): audio for audio in recordings}
    stems = Counter(audio.stem for audio in recordings)
    by_stem = {audio.stem: audio for audio in recordings if stems[audio.stem] == 1}
    sources: dict[Path, dict[Path | None, list[Utterance]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        if line.audio:
            note_input(line.audio)
            audio = by_path.get(line.audio.resolve()) or by_stem.get(line.audio.stem)
        elif not (audio := by_stem.get(line.id) or by_stem.get(line.id.rpartition("-")[0])):
            raise SpeechnerError(
                f'{result}: the line {line.id} names no recording; give it an "audio_filepath"'
            )
        if audio:
            sources[audio][line.audio and line.audio.resolve()].append(line)
    found = {}
    for audio, by_file in sources.items():
        named = [file for file in by_file if file]
        own = [audio.resolve()] if audio.resolve() in named else [f for f in named if _is_copy(f, audio)]
        if len(own) == 1 or not named:
            found[audio] = _in_order(line for file in (*own, None) for line in by_file.get(file, ()))
    return found


def _is_copy(named: Path, audio: Path) -> bool:
    """A recording that has been moved can be known only by its name."""
    if named.is_file() and audio.is_file():
        return filecmp.cmp(named, audio, shallow=False)
    return named.name == audio.name


def _by_id(lines: Sequence[Utterance], audio: Path, result: Path) -> Sequence[Utterance]:
    """Lines that name no file, as in a CTM file, may be of several recordings if they overlap in time."""
    spans = sorted(filter(None, (line.transcript.span_of_time() for line in lines)))
    if not any(after[0] < before[1] - _STRAY_SECONDS_IGNORED for before, after in pairwise(spans)):
        return lines
    # The channels of a CTM file are `NAME-A` and `NAME-B`.
    own = [
        line for line in lines if audio.stem in (line.id, line.id.rpartition("-")[0]) or line.id == audio.name
    ]
    if not own:
        ids = _listed(line.id for line in lines)
        log.warning(
            "%s may be for several recordings (%s); all its lines are applied to %s", result, ids, audio
        )
    elif len(own) < len(lines):
        kept = {line.id for line in own}
        others = _listed(line.id for line in lines if line.id not in kept)
        log.warning("%s: the lines for other recordings are left out: %s", result, others)
    return own or lines


def track_of(lines: Sequence[Utterance], asked: int | None) -> int | None:
    """The sound track that the lines were decoded from, else the one `asked` for. Raises if they differ."""
    tracks = {int(track) for line in lines if (track := read_number(line.extra, "track"))}
    if len(tracks | ({asked} if asked else set())) > 1:
        numbers = " and ".join(map(str, sorted(tracks)))
        raise SpeechnerError(
            f"the result is for track {numbers}; give a result of the one track to be masked"
        )
    return next(iter(tracks), asked)


def _in_order(lines: Iterable[Utterance]) -> list[Utterance]:
    return sorted(lines, key=lambda line: line.offset)


def _listed(items: Iterable[str]) -> str:
    names = list(items)
    rest = f" and {len(names) - _ITEMS_NAMED} more" if names[_ITEMS_NAMED:] else ""
    return ", ".join(names[:_ITEMS_NAMED]) + rest


def _measured_times(line: Utterance) -> list[float]:
    """The times of the spoken words. Whisper's last segment often runs past the end of the recording, so a
    guessed word counts only with the earliest time at which it may be said in its line.
    """
    times: list[float | None] = []
    for word in (word for word in line.words if not is_punctuation(word.text)):
        if word.guessed and word.within and word.start is not None:
            times.append(min(word.start, max(word.within[0], line.offset)))
        else:
            times += (word.start,) if word.guessed else (word.start, word.end)
    return [time for time in times if time is not None]


def time_warnings(line: Utterance) -> Iterator[str]:
    """Raise `SpeechnerError` if the line has no times, or times well outside it. Warn of any just outside."""
    if line.words and line.transcript.span_of_time() is None:
        raise SpeechnerError(f"{line.id} has no word times, which this needs: decode its audio first")
    times = _measured_times(line)
    if not times:
        return
    end = None if line.duration is None else line.offset + line.duration
    outside = max(line.offset - min(times), 0.0 if end is None else max(times) - end)
    extent = f"starts at {line.offset:.2f} s" + ("" if end is None else f" and ends at {end:.2f} s")
    fault = f"the words of {line.id} run from {min(times):.2f} to {max(times):.2f} s, but the line {extent}"
    if outside > OVERRUN_SECONDS_ALLOWED:
        raise SpeechnerError(f"{fault}; word times must count from the start of the recording")
    if outside > _STRAY_SECONDS_IGNORED:
        yield f"{fault}; its masks may be misplaced"


def check_length(lines: Sequence[Utterance], audio: Path, length: float) -> None:
    """Raise `SpeechnerError` if the lines run past the end of `audio`, which lasts `length` seconds."""
    ends = (max([line.offset + (line.duration or 0), *_measured_times(line)]) for line in lines)
    if (end := max(ends, default=0.0)) > length + OVERRUN_SECONDS_ALLOWED:
        raise SpeechnerError(
            f"{audio} ends at {length:.2f} s, but the result runs to {end:.2f} s: is it this recording's?"
        )


def coverage_warnings(lines: Sequence[Utterance], length: float) -> Iterator[str]:
    """Name the parts of a recording of `length` seconds that the lines say nothing of."""

    def end_of(line: Utterance) -> float:
        if line.duration is not None:
            return line.offset + line.duration
        return max([line.offset, *(word.end or 0.0 for word in line.words)]) + _CLOSING_PAUSE_SECONDS

    covered = union((line.offset, end_of(line)) for line in lines)
    gaps = [(before[1], after[0]) for before, after in pairwise([(0.0, 0.0), *covered, (length, length)])]
    gaps = [(start, end) for start, end in gaps if end - start > _UNCOVERED_SECONDS_ALLOWED]
    if gaps:
        places = _listed(f"{start:.2f} to {end:.2f} s" for start, end in gaps)
        yield f"the result does not cover all of the recording, and no name is looked for from {places}"
    if partial := _listed(line.id for line in lines if line.partial):
        yield f"the result is partial ({partial}): some of the recording could not be read when it was made"
    channels = {str(line.extra.get("channel", "")) for line in lines}
    if len(channels) == 1 and (channel := channels.pop()):
        yield f"the result is for channel {channel} only, so names said on any other channel are not masked"
