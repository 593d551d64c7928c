"""Speakers from the channels of a call, or of a recording with a microphone for each person."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, tee
from pathlib import Path

import numpy as np

from speechner.annotation.transcript import Transcript, concatenate
from speechner.audio.media import open_track
from speechner.audio.reading import Recording
from speechner.errors import SpeechnerError, UsageError
from speechner.recognisers.recognition import Recognition, Request
from speechner.speakers.leaks import without_leaks
from speechner.speakers.words import inside_entities, spoken_words
from speechner.speakers.wrapping import RecogniserWrapper

log = logging.getLogger(__name__)

MAX_CHANNELS = 16

# Where the recogniser wrote no full stop, the other speaker's words may come in at a pause this long.
_SENTENCE_PAUSE_SECONDS = 0.8


class ChannelRecogniser(RecogniserWrapper):
    """Wraps any recogniser, and has it hear each channel apart. The speakers are `channel1`, `channel2`...

    Args:
        recogniser: The one that hears the words.
    """

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        """One outcome per request, in order. A recording with a single channel gives an error."""
        ahead, behind = tee(map(_split, requests))
        outcomes = self.recogniser.recognise(
            part for parts in ahead if not isinstance(parts, SpeechnerError) for part in parts
        )
        for parts in behind:
            if isinstance(parts, SpeechnerError):
                yield parts
                continue
            heard = list(islice(outcomes, len(parts)))
            error = next((item for item in heard if isinstance(item, SpeechnerError)), None)
            yield error or _joined(parts, [item for item in heard if isinstance(item, Recognition)])


def merged_by_sentence(transcripts: Sequence[Transcript]) -> Transcript:
    """Whole sentences, in the order in which they start. Where two overlap, word times go back between them.

    The language is that of the transcript with the most words.
    """
    sentences = [sentence for transcript in transcripts for sentence in _sentences(transcript)]
    merged = concatenate(sorted(sentences, key=lambda sentence: (sentence.span_of_time() or (0.0,))[0]))
    longest = max(transcripts, key=lambda transcript: len(transcript.words))
    return replace(merged, language=longest.language, repairs=sum(item.repairs for item in transcripts))


def _sentences(transcript: Transcript) -> Iterator[Transcript]:
    in_entities = inside_entities(transcript)
    gaps = [
        word.first
        for before, word in pairwise(spoken_words(transcript))
        if (before.ends_sentence or word.start - before.end >= _SENTENCE_PAUSE_SECONDS)
        and word.first not in in_entities
    ]
    for first, stop in pairwise([0, *gaps, len(transcript.words)] if transcript.words else []):
        sentence = transcript.sliced(first, stop)
        yield replace(sentence, words=(replace(sentence.words[0], glued=False), *sentence.words[1:]))


def _split(request: Request) -> list[Request] | SpeechnerError:
    recording = request.recording
    if recording.channel is not None:
        raise UsageError("speakers by channel need every channel, so no single channel can be chosen")
    try:
        count = _channel_count(recording)
    except SpeechnerError as error:
        return error
    if not 2 <= count <= MAX_CHANNELS:
        has = "a single channel" if count < 2 else f"{count} channels, and the limit is {MAX_CHANNELS}"
        return SpeechnerError(f"{recording.name} has {has}: use `--speakers auto` to tell its voices apart")
    # Only the first reading warns of a file that has several tracks.
    tracks = [recording.track, *[recording.track or 1] * (count - 1)]
    return [
        replace(request, recording=replace(recording, channel=channel, track=track))
        for channel, track in enumerate(tracks, 1)
    ]


def _channel_count(recording: Recording) -> int:
    if isinstance(recording.source, np.ndarray):
        return min(recording.source.shape) if recording.source.ndim == 2 else 1
    with open_track(Path(recording.source), recording.track) as track:
        # A file with no samples gives an empty result, whatever its channels.
        return next((samples.shape[1] for samples, _ in track.frames()), 2)


def _joined(requests: Sequence[Request], heard: Sequence[Recognition]) -> Recognition:
    kept = without_leaks([item.transcript for item in heard], [request.recording for request in requests])
    if sum(bool(item.words) for item in kept) == 1 < sum(bool(item.transcript.words) for item in heard):
        log.warning(
            "%s: every channel holds the same speech. If several people speak in it, use `--speakers auto`",
            requests[0].recording.name,
        )
    labelled = [
        replace(item, words=tuple(replace(word, speaker=f"channel{channel}") for word in item.words))
        for channel, item in enumerate(kept, 1)
    ]
    return Recognition(
        merged_by_sentence(labelled),
        max(item.duration for item in heard),
        any(item.partial for item in heard),
        recogniser=max(heard, key=lambda item: len(item.transcript.words)).recogniser,
    )
