import tracemalloc

import numpy as np
import pytest
import soundfile
from speech import music, noise, silence, speak, tone

from speechner.audio.cutting import speech_chunks
from speechner.audio.reading import SAMPLE_RATE, AudioReader, Recording, audio_files, read_samples


@pytest.fixture(scope="module")
def sentence():
    return speak("La maire de Lille, Martine Aubry, a parlé mardi.")


def cut(samples, max_seconds=30, block=160_000):
    return list(
        speech_chunks((samples[at : at + block] for at in range(0, len(samples), block)), max_seconds)
    )


def kept_energy(chunks, samples):
    return sum(float(np.square(chunk.samples).sum()) for chunk in chunks) / np.square(samples).sum()


NOT_SPEECH = {
    "nothing": lambda: silence(0),
    "one sample": lambda: noise(1 / SAMPLE_RATE, 0.5),
    "30 ms": lambda: noise(0.03, 0.1),
    "zeros": lambda: silence(10),
    "constant": lambda: silence(10) + 0.1,
    "faint noise": lambda: noise(10, 0.0003),
    "loud noise": lambda: noise(10, 0.2),
    "rumble": lambda: np.convolve(noise(10, 0.001), np.ones(40, np.float32), "same"),
    "tone": lambda: tone(10),
    "hum": lambda: tone(10, 100) / 100 + noise(10, 0.0001),
    "beeps": lambda: np.tile(np.concatenate([tone(0.5), silence(0.5)]), 10),
    "music": lambda: music(20),
}


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_what_is_not_speech_yields_nothing(name):
    assert cut(NOT_SPEECH[name]()) == []


@pytest.mark.parametrize("gain", [1, 0.01])
def test_speech_is_found_at_any_level(sentence, gain):
    samples = gain * np.concatenate([noise(5), sentence, noise(5)])
    (chunk,) = cut(samples)
    assert 4.4 < chunk.start < 5.01
    assert kept_energy([chunk], samples) > 0.999


def test_a_quiet_speaker_is_found_beside_a_loud_one(sentence):
    quiet = np.concatenate([sentence, silence(0.5), sentence / 100, silence(0.5), sentence])
    assert sum(len(chunk.samples) for chunk in cut(quiet)) > 3 * len(sentence)


def test_leading_silence_only_shifts_the_chunks(sentence):
    (alone,), (late,) = cut(sentence), cut(np.concatenate([silence(75), sentence]))
    assert late.start == pytest.approx(alone.start + 75)
    assert np.array_equal(late.samples, alone.samples)


def test_cuts_fall_in_pauses_and_blocks_do_not_matter(sentence):
    turns = [np.concatenate([sentence, silence(pause)]) for pause in (0.2, 0.2, 0.2, 3, 0.2, 0.2)]
    samples = np.concatenate(turns)
    chunks = cut(samples, 10)
    assert kept_energy(chunks, samples) == pytest.approx(1, abs=1e-4)
    for start, part in chunks:
        first = round(start * SAMPLE_RATE)
        assert len(part) <= 10 * SAMPLE_RATE
        assert np.array_equal(part, samples[first : first + len(part)])
        assert np.abs(part[-160:]).max() < 0.02
    assert [chunk.start for chunk in cut(samples, 10, block=7001)] == [chunk.start for chunk in chunks]


def test_speech_with_no_pause_is_cut_all_the_same():
    samples = speak(
        "et puis nous allons voir la ville avec les amis de la famille " * 4, words_per_minute=190
    )
    chunks = cut(samples, 3)
    assert max(len(chunk.samples) for chunk in chunks) <= 3 * SAMPLE_RATE
    assert kept_energy(chunks, samples) > 0.995


def test_no_real_clip_is_lost(shared):
    for path in audio_files(shared / "data" / "commonvoice-fr"):
        samples = read_samples(path)
        assert kept_energy(cut(samples), samples) > 0.9, path.name


def test_a_lone_short_word_is_found(shared):
    for path in audio_files(shared / "data" / "asterisk-fr" / "audio" / "digits"):
        assert cut(read_samples(path)), path.name


def test_a_telephone_chime_is_not_a_word(shared):
    for name in ("ascending-2tone", "descending-2tone", "beep", "beeperr"):
        assert cut(read_samples(shared / "data" / "asterisk-fr" / "audio" / f"{name}.opus")) == [], name


def test_memory_does_not_grow_with_the_recording(sentence, tmp_path):
    def peak(minutes):
        with soundfile.SoundFile(tmp_path / "long.wav", "w", SAMPLE_RATE, 1) as file:
            for _ in range(minutes):
                file.write(np.concatenate([np.resize(sentence, 40 * SAMPLE_RATE), noise(20)]))
        tracemalloc.start()
        try:
            assert sum(1 for _ in speech_chunks(AudioReader(Recording(tmp_path / "long.wav")), 30)) >= minutes
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    short = peak(1)
    assert peak(4) < 1.3 * short
