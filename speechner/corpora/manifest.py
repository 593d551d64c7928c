"""The manifest: JSON Lines with NeMo's field names. A result line is a manifest line too."""

import datetime
import json
import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.mentions import Mention, mentions
from speechner.annotation.tokens import from_text, plain, tokenise
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.result_fields import (
    name_fields,
    read_number,
    result_fields,
    rounded,
    with_measures,
    without_none,
)
from speechner.errors import SpeechnerError, UsageError
from speechner.languages.speaker_names import SuggestedName, suggested_names
from speechner.languages.table import language_tag
from speechner.storage.inputs import sparing_recordings
from speechner.storage.outputs import write_output
from speechner.storage.text import json_records, parse_json, read_text

log = logging.getLogger(__name__)

MANIFEST_SUFFIXES = (".jsonl", ".json", ".ndjson")
_FIELDS = frozenset(
    {"id", "audio_filepath", "offset", "duration", "speaker", "language", "text", "tagged"}
    | {"words", "entities", "unannotated", "repairs", "partial", "recogniser", "suggested_names"}
)


@dataclass(frozen=True, slots=True)
class Utterance:
    """One manifest line. `partial` marks a result from a file that could not be read to its end.

    `recogniser` names the model or models that heard it. `extra` holds the line's other fields, as written.
    """

    id: str
    transcript: Transcript = field(default_factory=Transcript)
    audio: Path | None = None
    offset: float = 0.0
    duration: float | None = None
    speaker: str | None = None
    partial: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    recogniser: str | None = None

    def __repr__(self) -> str:
        return f"Utterance({self.id!r}, {self.transcript.summary()})"

    @property
    def text(self) -> str:
        return self.transcript.text

    @property
    def tagged(self) -> str:
        return to_inline(self.transcript)

    @property
    def words(self) -> tuple[Word, ...]:
        return self.transcript.words

    @property
    def entities(self) -> tuple[Mention, ...]:
        return mentions(self.transcript)

    @property
    def suggested_names(self) -> tuple[SuggestedName, ...]:
        """The names that what is said suggests for its speakers, each with its evidence."""
        return tuple(suggested_names(self.transcript))

    @property
    def language(self) -> str | None:
        return self.transcript.language

    @property
    def date(self) -> datetime.date | None:
        """The day of its `date` field, which may go on with a time. Any other form gives None."""
        return _day_of(self.extra["date"]) if self.extra.get("date") else None

    def dated(self, date: datetime.date | str | None) -> "Utterance":
        """With a date such as `2024-03-12`, unless it has its own. A wrong one raises `UsageError`."""
        if date is None:
            return self
        if (day := _day_of(date)) is None:
            raise UsageError(f"the date must be a day written as YYYY-MM-DD, not {date!r}")
        return (
            self if self.extra.get("date") else replace(self, extra={**self.extra, "date": day.isoformat()})
        )

    def for_annotators(self, transcript: Transcript) -> Transcript:
        """A transcript of this line, with the line's date."""
        if self.extra.get("date") and not self.date:
            log.warning('%s: "date" is not a day written as YYYY-MM-DD, so it is not used', self.id)
        return transcript if transcript.date == self.date else replace(transcript, date=self.date)

    @property
    def nbest(self) -> tuple[Hypothesis, ...]:
        """The recogniser's best hypotheses, best first, if a list of them was asked for."""
        return tuple(
            Hypothesis(
                from_record(item, Path(), self.id, need_text=True).in_language(self.language).transcript,
                item.get("score", 0.0),
                item.get("probability", 1.0),
            )
            for item in self.extra.get("nbest") or ()
        )

    def with_nbest(self, hypotheses: Sequence[Hypothesis]) -> "Utterance":
        """With this list in place of its own. It is kept in `extra`, where programs have always found it."""
        extra = {name: value for name, value in self.extra.items() if name != "nbest"}
        records = [
            {
                "text": tree.text,
                "tagged": to_inline(tree),
                "score": round(score, 3),
                "probability": round(share, 4),
            }
            | result_fields(tree)
            for tree, score, share in hypotheses
        ]
        return replace(self, extra=extra | ({"nbest": records} if records else {}))

    def in_language(self, language: str | None) -> "Utterance":
        """With None, the line keeps its own."""
        tag = language_tag(language) if language else self.language
        return replace(self, transcript=replace(self.transcript, language=tag))

    def to_dict(self) -> dict[str, Any]:
        """The result line that `--format json` prints."""
        return to_record(self, detailed=True)


def _day_of(date: object) -> datetime.date | None:
    match = re.fullmatch(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ].*)?", str(date).strip())
    try:
        return datetime.date.fromisoformat(match[1]) if match else None
    except ValueError:
        return None


def read_manifest(path: Path | str, *, need_text: bool = True) -> list[Utterance]:
    """Read a manifest, or a file of results.

    Args:
        path: A file of JSON Lines, or one JSON array. The audio paths in it are relative to its folder.
        need_text: If false, a line may have audio and no transcript.

    Returns:
        The lines in their order, each with a unique id.

    Raises:
        SpeechnerError: If the file cannot be read or a line is faulty. The message names the line.
    """
    path = Path(path)
    return parse_manifest(read_text(path), str(path), path.parent, need_text=need_text)


def transcripts_of(lines: Iterable[Utterance]) -> dict[str, Transcript]:
    return {line.id: line.transcript for line in lines}


def stream_manifest(path: Path) -> Iterator[Utterance]:
    """A line at a time, for a manifest that `write_manifest` wrote and that may not fit in memory."""
    with path.open(encoding="utf-8", newline="\n") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                place = f"{path}, line {number}"
                yield _line_at(place, parse_json(line, place), path.parent, need_text=True)


def _line_at(place: str, record: Any, folder: Path, need_text: bool) -> Utterance:
    try:
        return from_record(record, folder, place, need_text)
    except SpeechnerError as error:
        raise SpeechnerError(f"{place}: {error}") from error


def parse_manifest(text: str, source: str, folder: Path, *, need_text: bool = True) -> list[Utterance]:
    """Read manifest lines, whose audio paths are relative to `folder`."""
    utterances = []
    named: dict[str, str] = {}
    for place, record in json_records(text, source):
        utterance = _line_at(place, record, folder, need_text)
        if utterance.id and (first := named.setdefault(utterance.id, place)) != place:
            earlier = first.removeprefix(f"{source}, ")
            raise SpeechnerError(f"{place}: the id {utterance.id!r} is already on {earlier}")
        utterances.append(utterance)
    return with_default_ids(utterances, folder)


def write_manifest(path: Path | str, utterances: Iterable[Utterance], *, detailed: bool = True) -> None:
    """Write lines as a manifest. An existing file is replaced only once the new one is whole.

    Args:
        path: The file to write, in UTF-8, and compressed if its name ends with `.gz`. Audio paths are made
            relative to its folder.
        utterances: The lines or results to write.
        detailed: Whether to add each line's `words` and `entities`, which hold the times and confidences.

    Raises:
        SpeechnerError: If the file cannot be written, if it is a recording of one of the lines, or if its
            extension promises another format, such as `.xlsx`.
    """
    path = Path(path)
    lines = sparing_recordings(utterances, path)
    records = (to_record(line, path.parent, detailed=detailed) for line in lines)
    write_output(path, (json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def to_record(utterance: Utterance, folder: Path | None = None, *, detailed: bool = False) -> dict[str, Any]:
    """A manifest line, with its audio path relative to `folder`, or absolute without one."""
    transcript = utterance.transcript
    audio = utterance.audio and utterance.audio.absolute()
    record = {
        "id": utterance.id,
        "audio_filepath": audio
        and (os.path.relpath(audio, folder.resolve()) if folder else os.path.normpath(audio)),
        "offset": utterance.offset or None,
        "duration": rounded(utterance.duration, 4),
        "partial": utterance.partial or None,
        "speaker": utterance.speaker,
        "language": transcript.language,
        "recogniser": utterance.recogniser,
        "text": transcript.text,
        "tagged": to_inline(transcript),
        "unannotated": sorted(transcript.unannotated) or None,
        "repairs": transcript.repairs or None,
    }
    detailed = detailed or any(word.word_class is not None for word in transcript.words)
    details = result_fields(transcript) | name_fields(transcript) if detailed else {}
    return without_none(**record) | details | dict(utterance.extra)


def from_record(record: Any, folder: Path, place: str, need_text: bool) -> Utterance:
    if not isinstance(record, dict):
        raise SpeechnerError("a manifest line must be a JSON object")
    text, tagged, audio = (_string(record, name) for name in ("text", "tagged", "audio_filepath"))
    if text is None and tagged is None and (need_text or not audio):
        raise SpeechnerError(
            'no "text" or "tagged" field' if need_text else 'no "audio_filepath" or "text" field'
        )
    transcript = from_text(text or "") if tagged is None else from_inline(tagged)
    if text is not None and tagged is not None:
        transcript = _with_spacing_of(transcript, text, place)
    unannotated = record.get("unannotated") or []
    if not isinstance(unannotated, list) or not all(isinstance(name, str) for name in unannotated):
        raise SpeechnerError('"unannotated" must be a list of label families')
    transcript = replace(
        with_measures(transcript, record),
        language=language_tag(_string(record, "language") or "") or None,
        unannotated=frozenset(unannotated),
        repairs=int(read_number(record, "repairs") or 0),
    )
    return Utterance(
        id=_string(record, "id") or "",
        transcript=transcript,
        audio=folder / audio if audio else None,
        offset=read_number(record, "offset") or 0.0,
        duration=read_number(record, "duration"),
        speaker=_string(record, "speaker"),
        partial=record.get("partial") is True,
        extra={name: value for name, value in record.items() if name not in _FIELDS},
        recogniser=_string(record, "recogniser"),
    )


def _string(record: Mapping[str, Any], name: str) -> str | None:
    value = record.get(name)
    if isinstance(value, dict | list | bool):
        raise SpeechnerError(f'"{name}" must be a string')
    return None if value is None else str(value)


def _with_spacing_of(transcript: Transcript, text: str, place: str) -> Transcript:
    """Tags are written between spaces, so only `text` knows that there is none in `d'Orléans`."""
    written = tokenise(unicodedata.normalize("NFC", text))
    if plain("".join(word.text for word in written)) != plain("".join(transcript.tokens)):
        log.warning('%s: "text" and "tagged" hold different words; those of "tagged" are used', place)
        return transcript
    after_space, position = set(), 0
    for word in written:
        if not word.glued:
            after_space.add(position)
        position += len(plain(word.text))
    words, position = [], 0
    for word in transcript.words:
        words.append(replace(word, glued=position not in after_space))
        position += len(plain(word.text))
    return replace(transcript, words=tuple(words))


def with_default_ids(utterances: list[Utterance], folder: Path) -> list[Utterance]:
    """Name lines by their audio, so that their order changes nothing; text lines by their rank."""
    names = file_ids((line.audio for line in utterances if line.audio and not line.id), folder)

    def default(line: Utterance, rank: int) -> str:
        return names[line.audio] + (f"@{line.offset:.3f}" if line.offset else "") if line.audio else str(rank)

    return with_unique_ids(
        [
            line if line.id else replace(line, id=default(line, rank))
            for rank, line in enumerate(utterances, 1)
        ]
    )


def with_unique_ids(utterances: Sequence[Utterance]) -> list[Utterance]:
    """A repeated id gets `#2`, `#3` and so on."""
    taken = {line.id for line in utterances}
    counts: Counter[str] = Counter()
    result = []
    for line in utterances:
        counts[line.id] += 1
        while counts[line.id] > 1 and f"{line.id}#{counts[line.id]}" in taken:
            counts[line.id] += 1
        result.append(line if counts[line.id] == 1 else replace(line, id=f"{line.id}#{counts[line.id]}"))
    return result


def file_ids(files: Iterable[Path], folder: Path) -> dict[Path, str]:
    """Each file's stem, or its path relative to `folder` where stems collide."""
    by_stem: dict[str, set[Path]] = {}
    for path in files:
        by_stem.setdefault(path.stem, set()).add(path)
    return {
        path: stem if len(paths) == 1 else Path(os.path.relpath(path, folder)).as_posix()
        for stem, paths in by_stem.items()
        for path in paths
    }
