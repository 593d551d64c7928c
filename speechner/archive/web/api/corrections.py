"""Correcting a recording. Each request names the revision that it was made on, and fails on any other."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import AfterValidator, Field

from speechner.annotation.transcript import Transcript
from speechner.archive.store import Archive, ConflictError, Entry
from speechner.archive.web.api.parameters import Body, Offset
from speechner.archive.web.corrections import entities
from speechner.archive.web.corrections.speakers import set_speaker
from speechner.archive.web.corrections.values import with_missing_values
from speechner.archive.web.corrections.words import rewrite_words
from speechner.archive.web.site import CurrentSite
from speechner.corpora.manifest import Utterance
from speechner.corpora.speakers import rename_speakers, with_line_speaker

router = APIRouter()

Span = tuple[int, int]
Name = Annotated[
    str, Field(min_length=1, max_length=200), AfterValidator(lambda name: " ".join(name.split()))
]


class Revised(Body):
    revision: Offset


class RewriteWords(Revised):
    change: Literal["words"]
    span: Span
    text: str

    def applied(self, line: Utterance) -> Transcript:
        return rewrite_words(line.transcript, *self.span, self.text)


class AddEntity(Revised):
    change: Literal["add"]
    span: Span
    label: Name

    def applied(self, line: Utterance) -> Transcript:
        return entities.add_entity(line.transcript, *self.span, self.label)


class RemoveEntity(Revised):
    change: Literal["remove"]
    span: Span
    label: Name

    def applied(self, line: Utterance) -> Transcript:
        return entities.remove_entity(line.transcript, *self.span, self.label)


class Relabel(Revised):
    change: Literal["label"]
    span: Span
    label: Name
    new_label: Name

    def applied(self, line: Utterance) -> Transcript:
        return entities.relabel(line.transcript, *self.span, self.label, self.new_label)


class MoveEdges(Revised):
    change: Literal["edges"]
    span: Span
    label: Name
    new_span: Span

    def applied(self, line: Utterance) -> Transcript:
        return entities.move_edges(line.transcript, *self.span, self.label, *self.new_span)


class RenameSpeaker(Revised):
    change: Literal["rename"]
    speaker: str
    name: Name

    def applied(self, line: Utterance) -> Transcript:
        on_words = replace(line, transcript=with_line_speaker(line))
        return rename_speakers([on_words], {self.speaker: self.name})[0].transcript


class SetSpeaker(Revised):
    change: Literal["speaker"]
    span: Span
    name: Name

    def applied(self, line: Utterance) -> Transcript:
        return set_speaker(with_line_speaker(line), *self.span, self.name)


Correction = Annotated[
    RewriteWords | AddEntity | RemoveEntity | Relabel | MoveEdges | RenameSpeaker | SetSpeaker,
    Field(discriminator="change"),
]


def entry_at(archive: Archive, recording: str, revision: int | None) -> Entry:
    """The recording as it is now. Raises `ConflictError` if a `revision` is given and is not its own."""
    entry = archive.get(recording)
    if revision not in (None, entry.revision):
        raise ConflictError(recording, entry.revision)
    return entry


@router.post("/corrections/{recording:path}")
def correct(site: CurrentSite, recording: str, correction: Correction) -> dict[str, Any]:
    """Make one correction. It is on the disk when the answer comes."""
    entry = entry_at(site.archive, recording, correction.revision)
    if (corrected := correction.applied(entry.result)) != entry.result.transcript:
        if not isinstance(correction, RenameSpeaker):
            first, stop = correction.span
            stop += len(corrected.words) - len(entry.result.words)
            corrected = with_missing_values(entry.result.for_annotators(corrected), first, stop)
        entry = site.archive.save(recording, corrected, correction.revision)
    return _state(entry)


@router.post("/undo/{recording:path}")
def undo(site: CurrentSite, recording: str, body: Revised) -> dict[str, Any]:
    """Take back the last correction."""
    return _state(site.archive.undo(recording, body.revision))


@router.post("/redo/{recording:path}")
def redo(site: CurrentSite, recording: str, body: Revised) -> dict[str, Any]:
    """Make again the correction that was last taken back."""
    return _state(site.archive.redo(recording, body.revision))


def _state(entry: Entry) -> dict[str, Any]:
    return {"revision": entry.revision, "can_undo": entry.can_undo, "can_redo": entry.can_redo}
