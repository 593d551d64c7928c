"""Tagged sentences, spoken by espeak-ng and written as a show in ETAPE's formats."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np
import soundfile

from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.export.shows import to_ne, to_stm, to_trs, to_uem
from speechner.languages.spoken import spoken_form

_ACCENTS = ("fr", "fr-be", "fr-ch")
_WORDS_PER_MINUTE = (150, 200)
_PITCHES = (35, 65)
_PAUSE_SECONDS = 0.3
_NOISE_LEVEL = 0.002


def find_espeak() -> str:
    if program := shutil.which("espeak-ng"):
        return program
    raise SpeechnerError("espeak-ng is not on the PATH: install it, as with `apt-get install espeak-ng`")


def write_show(folder: Path, name: str, sentences: Sequence[Utterance], voices: Sequence[str]) -> None:
    """A turn per sentence, in a voice drawn from espeak-ng's variants `voices`. Half the shows get STM."""
    seed = crc32(name.encode())
    random, lines = np.random.default_rng(seed), []
    folder.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(folder / f"{name}.wav", "w", SAMPLE_RATE, 1) as audio:
        for sentence in sentences:
            voice = str(random.choice(voices))
            samples = spoken(sentence, voice, random, folder / f".{name}.wav")
            offset, duration = audio.frames / SAMPLE_RATE, len(samples) / SAMPLE_RATE
            lines.append(replace(sentence, offset=offset, duration=duration, speaker=voice))
            samples = np.pad(0.7 * samples, (0, round(_PAUSE_SECONDS * SAMPLE_RATE)))
            audio.write(samples + _NOISE_LEVEL * random.standard_normal(len(samples), np.float32))
    timed = {"trs": to_trs(name, lines)} if seed % 2 else {"stm": to_stm(name, lines).encode()}
    for suffix, content in {
        "ne": to_ne(lines).encode(),
        "uem": to_uem(name, lines).encode(),
        **timed,
    }.items():
        (folder / f"{name}.{suffix}").write_bytes(content)


def spoken(
    sentence: Utterance,
    voice: str,
    random: np.random.Generator,
    scratch: Path,
    words_per_minute: tuple[int, int] = _WORDS_PER_MINUTE,
) -> np.ndarray:
    """espeak-ng is given the spoken form, so that it says the very words of the reference."""
    options = {
        "-v": f"{random.choice(_ACCENTS)}+{voice}",
        "-s": random.integers(*words_per_minute),
        "-p": random.integers(*_PITCHES),
        "-w": scratch.absolute(),
    }
    command = [find_espeak(), "-z", "--stdin", *(str(item) for pair in options.items() for item in pair)]
    run = subprocess.run(
        command, input=spoken_form(sentence.transcript, "fr").text.encode(), capture_output=True
    )
    if run.returncode or not scratch.exists():
        raise SpeechnerError(
            f"espeak-ng failed with the voice {voice}: {run.stderr.decode(errors='replace').strip()}"
        )
    samples = read_samples(scratch)
    scratch.unlink()
    return samples
