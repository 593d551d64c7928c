"""Dropping the words that a channel picked up from another one, as crosstalk or as the echo of a line.

A word is a leak if another channel holds the same sound, and holds it louder. Loudness alone would also
drop the quieter of two people who speak at once, and spelling alone one who repeats the other's words.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d

from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording
from speechner.speakers.excerpts import Excerpts
from speechner.speakers.spectra import FRAME_RATE, magnitudes
from speechner.speakers.words import SpokenWord, spoken_words

# The sound compared is this long, around the middle of the word.
_SECONDS = 0.5
_LONGEST_DELAY_SECONDS = 0.6
# From 200 to 3,400 Hz, which a telephone carries.
_FREQUENCIES = slice(5, 85)
_FORMANT_BINS = 7
_SAME_SOUND = 0.42
_LEAKED_SHARE = 0.3
# Levels that differ by less than this many decibels are equal, and the first channel keeps the word.
_EQUAL_DECIBELS = 0.5
_DISTINCT_DECIBELS = 12.0


def without_leaks(transcripts: Sequence[Transcript], channels: Sequence[Recording]) -> list[Transcript]:
    """Each channel's transcript, without the words that were said on another one."""
    words = [spoken_words(transcript) for transcript in transcripts]
    speaking = [channel for channel, found in enumerate(words) if found]
    if len(speaking) < 2:
        return list(transcripts)
    likeness, decibels = _compared(words, channels, speaking)
    results = list(transcripts)
    for own in speaking:
        leaks = np.zeros(len(words[own]), bool)
        for other in set(speaking) - {own}:
            leads = decibels[own][:, other]
            balance = _balance(np.concatenate([leads, -decibels[other][:, own]]))
            quieter = leads < balance + np.sign(own - other) * _EQUAL_DECIBELS
            leaks |= _leaked(likeness[own][:, other] >= _SAME_SOUND, quieter, leads, words[own])
        kept = np.repeat(~leaks, [word.stop - word.first for word in words[own]])
        results[own] = transcripts[own].keeping_words(kept.tolist())
    return results


def _compared(
    words: Sequence[Sequence[SpokenWord]], channels: Sequence[Recording], speaking: Sequence[int]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """For each word of each channel: how alike each other channel sounds, and how much louder the word is."""
    likeness, decibels = ([np.zeros((len(found), len(channels))) for found in words] for _ in range(2))
    audio = {channel: Excerpts(channels[channel]) for channel in speaking}
    starts = sorted(
        ((word.start + word.end - _SECONDS) / 2, own, index)
        for own in speaking
        for index, word in enumerate(words[own])
    )
    for start, own, index in starts:
        spectra = {
            channel: magnitudes(excerpts.read(start - _LONGEST_DELAY_SECONDS, start + _SECONDS))[
                :, _FREQUENCIES
            ]
            for channel, excerpts in audio.items()
        }
        word = spectra.pop(own)[-round(_SECONDS * FRAME_RATE) :]
        for other, spectrum in spectra.items():
            likeness[own][index, other], decibels[own][index, other] = _best_match(word, spectrum)
    return likeness, decibels


def _best_match(word: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """The highest correlation of the word's spectrogram with a stretch of the other, and its lead in dB."""
    stretches = sliding_window_view(other, word.shape)[:, 0]
    patterns, pattern = _pattern(stretches), _pattern(word[None])[0]
    correlations = np.einsum("dtf,tf->d", patterns, pattern)
    best = int(correlations.argmax())
    energy, other_energy = (float(np.square(item).sum()) + 1e-12 for item in (word, stretches[best]))
    return float(correlations[best]), 10 * float(np.log10(energy / other_energy))


def _pattern(spectrograms: np.ndarray) -> np.ndarray:
    """The moving harmonics, without the loudness and formants that two people share on the same word."""
    values = np.sqrt(spectrograms)
    values -= values.mean(axis=1, keepdims=True)
    values -= uniform_filter1d(values, _FORMANT_BINS, axis=2)
    return values / np.sqrt(np.einsum("dtf,dtf->d", values, values) + 1e-20)[:, None, None]


def _balance(leads: np.ndarray) -> float:
    """The lead in decibels above which a sound is a channel's own. It is 0, unless one is always louder."""
    low, high = np.quantile(leads, [0.05, 0.95])
    one_is_louder = low > -_DISTINCT_DECIBELS / 4 or high < _DISTINCT_DECIBELS / 4
    return float(low + high) / 2 if one_is_louder and high - low > _DISTINCT_DECIBELS else 0.0


def _leaked(
    same: np.ndarray, quieter: np.ndarray, leads: np.ndarray, words: Sequence[SpokenWord]
) -> np.ndarray:
    """Noise hides some leaked words, so a run of quieter words within a sentence is judged as a whole."""
    breaks = [before.ends_sentence or word.start - before.end > _SECONDS for before, word in pairwise(words)]
    sentences = np.cumsum([0, *breaks])
    leaks = np.zeros(len(words), bool)
    for (_, is_quieter), members in groupby(range(len(words)), key=lambda at: (sentences[at], quieter[at])):
        run = np.array(list(members))
        if is_quieter and same[run].mean() >= _LEAKED_SHARE:
            # A word that stands out above the leak was really said on this channel.
            leaks[run] = leads[run] < np.median(leads[run][same[run]]) + _DISTINCT_DECIBELS / 2
    return leaks
