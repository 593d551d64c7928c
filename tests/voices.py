"""Synthetic speech whose words and times are known, so that no recogniser has to hear it."""

from dataclasses import replace

import numpy as np
from speech import speak

from speechner.annotation.inline import from_inline
from speechner.annotation.transcript import Transcript, Word
from speechner.audio.reading import SAMPLE_RATE
from speechner.recognisers.recognition import Recogniser, Recognition


def timed(tagged):
    """Token `i` lasts from second `i` to the next."""
    transcript = from_inline(tagged)
    words = (replace(word, start=float(at), end=at + 1.0) for at, word in enumerate(transcript.words))
    return replace(transcript, words=tuple(words))


def said(text, voice):
    """Samples with no silence around them, and their words, which share the time by their length."""
    samples = speak(text, voice, 160)
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    samples = samples[loud[0] : loud[-1]]
    tokens = text.split()
    times = np.cumsum([0, *map(len, tokens)]) / len("".join(tokens)) * len(samples) / SAMPLE_RATE
    words = (Word(token, float(times[at]), float(times[at + 1])) for at, token in enumerate(tokens))
    return samples, Transcript(tuple(words))


class Dictation(Recogniser):
    """Gives the transcript that it was told for each channel."""

    def __init__(self, transcripts):
        self.transcripts = transcripts

    def recognise(self, requests):
        for request in requests:
            transcript = self.transcripts[request.recording.channel]
            yield Recognition(transcript, (transcript.span_of_time() or (0, 0))[1])
