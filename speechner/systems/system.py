"""The interface of every system, end-to-end or pipeline: audio or text in, trees out."""

import datetime
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording
from speechner.corpora.manifest import Utterance, with_default_ids
from speechner.corpora.result_fields import without_none
from speechner.errors import SpeechnerError, UsageError
from speechner.languages.table import language_tag
from speechner.recognisers.recognition import Recogniser, Recognition, Request
from speechner.systems.annotator import Annotator
from speechner.systems.tagging import Tagging
from speechner.tagging.tagger import Tagger

_LINES_AT_ONCE = 256


@dataclass
class System:
    """A recogniser, followed by steps that each add to its transcript: the `tagger`, then the `annotators`.

    An end-to-end system has no tagger, since its recogniser gives trees. `language` is that of every input.
    """

    recogniser: Recogniser
    tagger: Tagger | None = None
    language: str | None = None
    annotators: Sequence[Annotator] = ()
    _noticed: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        self.language = self.language and language_tag(self.language)

    @property
    def steps(self) -> list[Annotator]:
        """All that follows the recogniser, in order."""
        tagging = [Tagging(self.tagger, self.language, self._noticed)] if self.tagger else []
        return [*tagging, *self.annotators]

    def decode(
        self,
        audio: str | os.PathLike[str] | np.ndarray,
        sample_rate: int | None = None,
        *,
        offset: float = 0.0,
        duration: float | None = None,
        channel: int | None = None,
        language: str | None = None,
        track: int | None = None,
        date: datetime.date | str | None = None,
    ) -> Utterance:
        """Find the entities in one recording.

        Args:
            audio: The path of an audio or video file, or an array of samples in one or several channels.
            sample_rate: The array's rate in hertz. A file states its own.
            offset: The second at which to start. Times still count from the start of the file.
            duration: How many seconds to decode. By default, all the rest.
            channel: The channel to decode, counted from 1. By default they are mixed.
            language: The language of the speech. By default the system's, or else it is detected.
            track: The sound track of a video that has several, counted from 1.
            date: The day of the recording, such as `2024-03-12`, from which "tomorrow" gets a value.

        Returns:
            The result, with its timed words and entities.

        Raises:
            SpeechnerError: The audio cannot be read, or a model cannot be fetched.
        """
        source = Path(audio) if isinstance(audio, str | os.PathLike) else np.asarray(audio)
        path = source if isinstance(source, Path) else None
        line = Utterance(path.stem if path else "audio", audio=path, offset=offset).dated(date)
        recording = Recording(source, offset, duration, channel, sample_rate, track)
        request = Request(recording, language or self.language, line.id)
        (outcome,) = self.recogniser.recognise([request])
        if isinstance(outcome, SpeechnerError):
            raise outcome
        return self._result(line, recording, outcome)

    def decode_all(
        self,
        utterances: Iterable[Utterance | str | os.PathLike[str]],
        channel: int | None = None,
        track: int | None = None,
    ) -> Iterator[Utterance | SpeechnerError]:
        """Find the entities in many recordings, which is faster than one call for each.

        Args:
            utterances: Paths of recordings, or manifest lines.
            channel: As for `decode`.
            track: As for `decode`.

        Yields:
            For each input, in order, its result or the error that stands in its place.

        Raises:
            SpeechnerError: A line names no audio, or a model cannot be fetched.
        """
        lines = _audio_lines(utterances)
        requests = [Request.of(line, channel, self.language, track) for line in lines]
        for line, request, outcome in zip(lines, requests, self.recogniser.recognise(requests), strict=True):
            yield (
                outcome
                if isinstance(outcome, SpeechnerError)
                else self._result(line, request.recording, outcome)
            )

    def tag(
        self, text: str, *, language: str | None = None, date: datetime.date | str | None = None
    ) -> Utterance:
        """Find the entities in a text of any length.

        Args:
            text: The text, as one string.
            language: Its language, which is written in the result.
            date: As for `decode`.

        Returns:
            The result, whose words and entities have no times.

        Raises:
            UsageError: The text is not a string, or the system is end-to-end and so has no tagger.
        """
        if not isinstance(text, str):
            raise UsageError(f"tag takes one string, not a {type(text).__name__}: give several to tag_all")
        line = Utterance("text", from_text(text, language and language_tag(language)))
        return next(self.tag_all([line.dated(date)]))

    def tag_all(self, utterances: Iterable[Utterance | str]) -> Iterator[Utterance]:
        """Find the entities in many texts.

        Args:
            utterances: Strings, which are given their rank as an id, or manifest lines.

        Yields:
            Each one with a predicted tree in place of its own. Its words, times and speakers stay.

        Raises:
            UsageError: The system is end-to-end, and so has no tagger.
        """
        if self.tagger is None:
            raise UsageError("this model goes from audio straight to its result: it has no tagger for text")
        lines = _text_lines(utterances)
        while batch := list(islice(lines, _LINES_AT_ONCE)):
            tagged = self._annotated([line.for_annotators(line.transcript) for line in batch], None)
            yield from (replace(line, transcript=found) for line, found in zip(batch, tagged, strict=True))

    def prepare(self) -> list[Path]:
        """Fetch and convert every pretrained part now, so that decoding then needs no network.

        Returns:
            The folders of the cache that hold them.

        Raises:
            SpeechnerError: A model cannot be fetched or converted.
        """
        folders: list[Path] = []
        for part in (self.recogniser, *self.steps):
            own = part.prepare() if hasattr(part, "prepare") else ()
            folders += [own] if isinstance(own, Path) else own
        return folders

    def _result(self, line: Utterance, recording: Recording, heard: Recognition) -> Utterance:
        transcripts = [heard.transcript, *(item.transcript for item in heard.alternatives)]
        best, *others = self._annotated(list(map(line.for_annotators, transcripts)), recording)
        nbest = [
            item._replace(transcript=tree) for item, tree in zip(heard.alternatives, others, strict=True)
        ]
        # Redaction must know if only a part of the file was heard.
        chosen = without_none(channel=recording.channel, track=recording.track)
        return replace(
            line,
            transcript=best,
            duration=heard.duration,
            partial=heard.partial,
            recogniser=heard.recogniser,
            extra={**line.extra, **chosen},
        ).with_nbest(nbest)

    def _annotated(self, transcripts: list[Transcript], recording: Recording | None) -> list[Transcript]:
        for step in self.steps:
            transcripts = step.annotate(transcripts, [recording] * len(transcripts))
        return transcripts


def _audio_lines(inputs: Iterable[Utterance | str | os.PathLike[str]]) -> list[Utterance]:
    if isinstance(inputs, str | os.PathLike | np.ndarray):
        raise UsageError("decode_all takes a list of paths or manifest lines: give one recording to decode")
    items = list(inputs)
    if wrong := [item for item in items if not isinstance(item, Utterance | str | os.PathLike)]:
        raise UsageError(f"decode_all takes paths or manifest lines, not a {type(wrong[0]).__name__}")
    paths = [Utterance("", audio=Path(item)) for item in items if not isinstance(item, Utterance)]
    named = iter(with_default_ids(paths, Path()))
    return [item if isinstance(item, Utterance) else next(named) for item in items]


def _text_lines(inputs: Iterable[Utterance | str]) -> Iterator[Utterance]:
    if isinstance(inputs, str):
        raise UsageError("tag_all takes a list of texts: give one text to tag")
    for rank, item in enumerate(inputs, 1):
        if not isinstance(item, Utterance | str):
            raise UsageError(f"tag_all takes strings or manifest lines, not a {type(item).__name__}")
        yield Utterance(str(rank), from_text(item)) if isinstance(item, str) else item
