"""A transcript to read: each recording under its name, in paragraphs by speaker, with times."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import NamedTuple

from speechner.annotation.paragraphs import first_speaker, paragraphs
from speechner.annotation.transcript import Transcript, concatenate
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import RecordingTitles, as_heard, source_of
from speechner.export.wording import printable, suggestions, whole_clock
from speechner.languages.reports import report_words


class Paragraph(NamedTuple):
    """`time` and `speaker` are as they are shown, or else empty."""

    time: str
    speaker: str
    text: str


class Section(NamedTuple):
    """One recording. Plain text has no `title`."""

    title: str
    language: str | None
    notes: list[str]
    paragraphs: list[Paragraph]


def sections(results: Iterable[Utterance]) -> Iterator[Section]:
    """A section for each run of lines that are of one recording. All its text is printable."""
    titles = RecordingTitles()
    for source, own in groupby(results, source_of):
        lines = sorted(own, key=lambda line: line.offset)
        language, heard = lines[0].language, [as_heard(line) for line in lines]
        words = report_words(language)
        notes = suggestions(concatenate(heard), language)
        notes += [words["partial"]] * any(line.partial for line in lines)
        notes += [words["no words"]] * (not any(line.words for line in lines))
        found = [item for block in (_joined(heard) if source else heard) for item in _paragraphs(block)]
        yield Section(printable(titles.of(lines[0])) if source else "", language, notes, found)


def to_text(results: Iterable[Utterance]) -> Iterator[str]:
    """A paragraph is one line, which the reader's program wraps."""
    for rank, section in enumerate(sections(results)):
        heading = section.title and f"{section.title}\n{'=' * len(section.title)}"
        body = (" ".join(filter(None, paragraph)) for paragraph in section.paragraphs)
        blocks = filter(None, chain([heading, "\n".join(section.notes)], body))
        yield "\n" * bool(rank) + "\n\n".join(blocks) + "\n"


def _joined(segments: Sequence[Transcript]) -> Iterator[Transcript]:
    """Segments run on, but one with no speaker must not pass for the words of the speaker before."""
    spoken = (segment for segment in segments if segment.words)
    for _, run in groupby(spoken, lambda segment: first_speaker(segment) is None):
        yield concatenate(
            [replace(item, words=(replace(item.words[0], glued=False), *item.words[1:])) for item in run]
        )


def _paragraphs(transcript: Transcript) -> Iterator[Paragraph]:
    turn, speaker = report_words(transcript.language)["turn"], None
    for first, stop in paragraphs(transcript):
        own = transcript.sliced(first, stop)
        times, speaker = own.span_of_time(), first_speaker(own) or speaker
        yield Paragraph(
            f"[{whole_clock(times[0])}]" if times else "",
            printable(turn.format(speaker=speaker)) if speaker else "",
            printable(own.text),
        )
