"""Hearing recordings of any length in flat memory: cut into chunks, which are batched across recordings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from speechner.annotation.transcript import Word
from speechner.audio import cutting
from speechner.audio.levels import is_steady
from speechner.audio.reading import SAMPLE_RATE, AudioReader
from speechner.errors import SpeechnerError
from speechner.progress import progress_bar
from speechner.recognisers.recognition import Request

_LONG_SECONDS = 60

Chunk = TypeVar("Chunk")
Part = TypeVar("Part")


@dataclass
class Hearing(Generic[Part]):
    """A request, and what was heard in each of its chunks."""

    request: Request
    reader: AudioReader
    parts: list[Part] = field(default_factory=list)
    error: SpeechnerError | None = None


def hear_in_batches(
    requests: Iterable[Request],
    cut: Callable[[AudioReader], Iterable[Chunk]],
    hear: Callable[[list[Chunk]], Iterable[Part]],
    batch_size: int,
) -> Iterator[Hearing[Part]]:
    """Each request in order, once all its chunks are heard. No more than a batch of chunks is ever held."""

    def stream() -> Iterator[tuple[Hearing[Part], Chunk | None]]:
        for request in requests:
            hearing = Hearing[Part](request, AudioReader(request.recording))
            try:
                for chunk in with_progress(cut(hearing.reader), hearing.reader):
                    yield hearing, chunk
            except SpeechnerError as error:
                hearing.error = error
            yield hearing, None

    chunks = stream()
    while batch := list(islice(chunks, batch_size)):
        waiting = [chunk for _, chunk in batch if chunk is not None]
        parts = iter(hear(waiting) if waiting else ())
        for hearing, chunk in batch:
            if chunk is None:
                yield hearing
            else:
                hearing.parts.append(next(parts))


def whole_or_cut(reader: AudioReader, max_seconds: float) -> Iterator[cutting.Chunk]:
    """A short clip whole, as in training, and a longer recording cut at its pauses."""
    blocks = iter(reader)
    head = [np.zeros(0, np.float32)]
    for block in blocks:
        head.append(block)
        if sum(map(len, head)) > max_seconds * SAMPLE_RATE:
            yield from cutting.speech_chunks(chain(head[1:], blocks), max_seconds)
            return
    # Features are normalised, so the network would hear words in amplified silence.
    if not is_steady(samples := np.concatenate(head)):
        yield cutting.Chunk(0.0, samples)


def with_progress(chunks: Iterable[Chunk], reader: AudioReader) -> Iterator[Chunk]:
    """The same chunks. A long recording gets a bar, which follows the reader."""
    with ExitStack() as stack:
        advance, shown = None, 0.0
        for chunk in chunks:
            if advance is None and (reader.expected_duration or reader.duration) > _LONG_SECONDS:
                title = Path(reader.recording.name).name
                advance = stack.enter_context(progress_bar(title, reader.expected_duration))
            yield chunk
            if advance is not None:
                advance(reader.duration - shown)
                shown = reader.duration


def timed_in_file(words: Sequence[Word], reader: AudioReader) -> tuple[Word, ...]:
    """From times in what the reader gave to times in the file, to the millisecond."""
    offset = reader.recording.offset

    def moved(time: float | None) -> float:
        return min(max(round(offset + (time or 0.0), 3), offset), offset + reader.duration)

    return tuple(
        replace(
            word,
            start=moved(word.start),
            end=moved(word.end),
            within=word.within and (moved(word.within[0]), moved(word.within[1])),
        )
        for word in words
    )
