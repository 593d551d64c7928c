"""Synthetic speech and other sounds for tests, as 16 kHz mono float32 samples."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile

from speechner.audio.reading import SAMPLE_RATE, read_samples


def run_program(name, *arguments):
    if shutil.which(name) is None:
        pytest.skip(f"needs {name}")
    subprocess.run([name, *map(str, arguments)], check=True, capture_output=True)


def ffmpeg(*arguments):
    run_program("ffmpeg", "-nostdin", "-y", "-threads", "1", *arguments)


@cache
def _spoken(text, voice, words_per_minute):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speech.wav"
        run_program("espeak-ng", "-v", voice, "-s", words_per_minute, "-w", path, "--", text)
        return read_samples(path)


def speak(text, voice="fr", words_per_minute=140):
    return _spoken(text, voice, words_per_minute).copy()


def write_wav(path, samples, rate=SAMPLE_RATE, subtype="PCM_16"):
    soundfile.write(path, samples, rate, subtype=subtype, format="WAV")
    return path


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def noise(seconds, level=0.001):
    return np.random.default_rng(0).normal(0, level, round(seconds * SAMPLE_RATE)).astype(np.float32)


def tone(seconds, hertz=440.0):
    times = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    return (0.3 * np.sin(2 * np.pi * hertz * times)).astype(np.float32)


def music(seconds):
    """Plucked major chords, with overtones."""
    roots = 196 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 5, 7, 9], round(2 * seconds)) / 12)
    fade = np.exp(-np.linspace(0, 3, SAMPLE_RATE // 2))
    chords = [
        fade
        * sum(
            tone(0.5, root * note * overtone) / overtone for note in (1, 1.25, 1.5) for overtone in (1, 2, 3)
        )
        for root in roots
    ]
    return (0.3 * np.concatenate(chords)).astype(np.float32)
