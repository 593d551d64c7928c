"""Quaero's `.ne`: a show's text with inline tags, and no times."""

from dataclasses import replace
from pathlib import Path

from speechner.annotation.events import Event, Open, from_events
from speechner.annotation.inline import TagChecker, scan_inline
from speechner.annotation.transcript import MAX_DEPTH, AnnotationError, Transcript, Word
from speechner.corpora.broadcast.conventions import spoken_words
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text


def read_ne(path: Path, encoding: str | None = None) -> list[Transcript]:
    """A transcript per line. Lines that an entity straddles are joined."""
    transcripts = []
    checker = TagChecker()
    events: list[Event] = []
    opened_on: list[int] = []
    number = 0
    try:
        for number, line in numbered_lines(read_text(path, encoding=encoding)):
            # Checked as written: an entity over a mere noise is well formed, though nothing is left of it.
            for event in scan_inline(line, lambda text: [Word(text)] if text.strip() else []):
                if isinstance(event, Open) and len(checker.open) == MAX_DEPTH:
                    number = opened_on[0]
                    raise AnnotationError(
                        f"<{checker.open[0]}> is never closed, or holds more than {MAX_DEPTH} levels"
                    )
                checker.check(event)
                opened_on = [*opened_on, number][: len(checker.open)]
            events += map(_with_usual_label, scan_inline(line, spoken_words))
            if not checker.open:
                transcripts.append(replace(from_events(events), repairs=0))
                events = []
        number = opened_on[-1] if opened_on else number
        checker.finish()
    except AnnotationError as error:
        raise SpeechnerError(f"{path}, line {number}: {error}") from error
    return [transcript for transcript in transcripts if transcript.words]


def _with_usual_label(event: Event) -> Event:
    return Open(event.label.replace(".unknown", ".unk")) if isinstance(event, Open) else event
