"""What a search takes and gives."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from speechner.annotation.transcript import Entity, Transcript, join_words
from speechner.errors import UsageError

EXACT, PERSON, NEAR = "exact", "person", "near"
PLAIN_WORDS = "words"

_DATE = r"[0-9]{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01]))?)?"


@dataclass(frozen=True)
class Filters:
    """What a hit must be. An empty field lets everything through.

    Attributes:
        types: Labels, each of which stands for its sub-types too, such as `pers` or `loc.adm`.
        speakers: Speakers' names, whatever their case and accents.
        recordings: Recordings' ids. `*` stands for any characters.
        date: A year, a month or a day, such as `1998-02`, or a range, such as `1998..2001` or `1998..`. A
            date passes if its value lies in it, and any other hit if such a date is said close by.
    """

    types: Sequence[str] = ()
    speakers: Sequence[str] = ()
    recordings: Sequence[str] = ()
    date: str | None = None

    def date_range(self) -> tuple[str, str] | None:
        """The first and the last date, at the precision given. Raises UsageError if `date` is no date."""
        if not self.date:
            return None
        first, dots, last = (part.strip() for part in self.date.partition(".."))
        bounds = (first or "0000", last or "9999") if dots else (first, first)
        if not all(re.fullmatch(_DATE, bound) for bound in bounds) or bounds[0] > bounds[1] + "~":
            raise UsageError(
                f"{self.date!r} is not a date: write 1998, 1998-02 or 1998-02-14, "
                "or a range such as 1998..2001"
            )
        return bounds


@dataclass(frozen=True)
class Hit:
    """One place where the query is said.

    Attributes:
        id: The recording's id.
        label: The entity's label, or None for plain words.
        span: Its words among those of the recording, the end excluded.
        start: Seconds from the start of the file, or None for text.
        before: The words that precede it, with the space before it, if any. `after` is the like.
        match: `exact`; `person` for another way of naming the same person; or `near` for a name that sounds
            alike, and for a surname that may be somebody else's.
        group: For a person, the fullest name that the archive has for them.
        excerpt: The words of `context`, with their times, and the hit as their one entity. Plain words are
            labelled `words` there.
    """

    id: str
    label: str | None
    text: str
    span: tuple[int, int]
    start: float | None
    end: float | None
    speaker: str | None
    value: str | None
    unit: str | None
    before: str
    after: str
    match: str
    group: str | None
    audio: Path | None
    excerpt: Transcript = field(repr=False, compare=False)

    @classmethod
    def within(cls, excerpt: Transcript, offset: int, **details: Any) -> "Hit":
        """The hit that is the one entity of `excerpt`, whose first word has the rank `offset`."""
        entity: Entity = excerpt.entities[0]
        start, end = excerpt.times_of(entity) or (None, None)
        text, through = excerpt.text_of(entity), join_words(excerpt.words[: entity.stop])
        return cls(
            text=text,
            span=(offset + entity.first, offset + entity.stop),
            start=start,
            end=end,
            speaker=excerpt.speaker_of(entity),
            value=entity.value,
            unit=entity.unit,
            before=through[: len(through) - len(text)],
            after=excerpt.text[len(through) :],
            excerpt=excerpt,
            **details,
        )

    @property
    def context(self) -> str:
        return self.before + self.text + self.after

    @property
    def near(self) -> bool:
        return self.match == NEAR

    def to_dict(self) -> dict[str, Any]:
        """The line that `search --format json` prints. Every key is always there."""
        names = ("id", "label", "text", "start", "end", "speaker", "context", "match", "near", "group")
        return {name: getattr(self, name) for name in (*names, "value", "unit")} | {
            "span": list(self.span),
            "audio_filepath": self.audio and str(self.audio),
        }


@dataclass(frozen=True)
class Subject:
    """Someone or something that is mentioned. `forms` are the commonest ways in which it is said."""

    name: str
    label: str
    mentions: int
    recordings: int
    forms: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"forms": list(self.forms)}
