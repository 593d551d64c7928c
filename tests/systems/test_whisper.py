import json
from dataclasses import replace

import numpy as np
import pytest
from speech import music, noise, silence, speak, tone, write_wav

from speechner.audio.reading import SAMPLE_RATE, Recording, read_samples
from speechner.errors import UsageError
from speechner.recognisers.whisper.recogniser import WhisperRecogniser


@pytest.fixture(scope="module")
def tiny():
    return WhisperRecogniser("tiny", device="cpu")


@pytest.fixture(scope="module")
def clips(shared):
    folder = shared / "data" / "commonvoice-fr"
    lines = (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()
    return [read_samples(folder / json.loads(line)["audio_filepath"]) for line in lines[:14]]


@pytest.fixture(scope="module")
def sentence():
    return speak("Hello, my name is John, and I live in London.", "en-us")


@pytest.fixture(scope="module")
def alone(tiny, sentence):
    return heard(tiny, sentence)


def heard(recogniser, samples, language=None):
    return recogniser.transcribe(Recording(samples, sample_rate=SAMPLE_RATE), language).transcript


def test_words_have_times_confidences_and_a_language(alone, sentence):
    assert "London" in alone.tokens
    assert alone.language == "en"
    times = [time for word in alone.words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert 0 <= times[0] < times[-1] <= len(sentence) / SAMPLE_RATE
    assert all(0 <= word.confidence <= 1 for word in alone.words)


def test_the_same_call_gives_the_same_result(tiny, sentence, alone):
    assert heard(tiny, sentence) == alone


def test_quiet_speech_gives_the_same_words(tiny, sentence, alone):
    assert heard(tiny, sentence / 100).tokens == alone.tokens


def test_silence_and_an_offset_only_shift_the_times(tiny, sentence, alone, tmp_path):
    path = write_wav(tmp_path / "late.wav", np.concatenate([silence(75), sentence]), subtype="FLOAT")
    result = tiny.transcribe(Recording(path, offset=5))
    assert result.transcript.tokens == alone.tokens
    assert result.duration == pytest.approx(70 + len(sentence) / SAMPLE_RATE)
    starts = [word.start - 75 for word in result.transcript.words]
    assert starts == pytest.approx([word.start for word in alone.words], abs=0.002)


def test_a_truncated_file_is_decoded_and_marked(tiny, sentence, tmp_path):
    path = write_wav(tmp_path / "a.wav", np.concatenate([sentence, silence(5)]))
    path.write_bytes(path.read_bytes()[: -4 * 2 * SAMPLE_RATE])
    result = tiny.transcribe(Recording(path))
    assert result.partial
    assert "London" in result.transcript.tokens


def test_no_speech_gives_no_words(tiny):
    for samples in (silence(0), noise(1 / SAMPLE_RATE), noise(0.03), silence(10), noise(10), tone(10)):
        assert heard(tiny, samples).words == ()


def test_the_language_is_that_of_the_speech_after_music(tiny, clips):
    transcript = heard(tiny, np.concatenate([music(60), clips[6]]))
    assert transcript.language == "fr"
    assert transcript.words[0].start > 60


def test_no_short_turn_is_dropped(tiny, clips):
    words = heard(tiny, np.concatenate(clips), "fr").words
    edges = np.cumsum([0, *map(len, clips)]) / SAMPLE_RATE
    assert np.histogram([word.start for word in words], edges)[0].min() >= 3


def test_a_sentence_that_whisper_skips_is_decoded_again(tiny, sentence, monkeypatch):
    decode = tiny._network.decode

    def skipping_once(*arguments):
        monkeypatch.undo()
        return [[word for word in words if word.start < 1.5] for words in decode(*arguments)]

    monkeypatch.setattr(tiny._network, "decode", skipping_once)
    tokens = heard(tiny, sentence).tokens
    assert tokens.count("London") == tokens.count("Hello") == 1


def test_a_looping_decoder_repeats_nothing(tiny, sentence, alone, monkeypatch):
    decode = tiny._network.decode

    def looping(*arguments):
        return [
            words + [replace(word, start=30, end=30) for word in words[-3:]] * 20
            for words in decode(*arguments)
        ]

    monkeypatch.setattr(tiny._network, "decode", looping)
    assert heard(tiny, sentence) == alone


def test_hints_spell_names_and_are_not_invented(sentence):
    tokens = heard(WhisperRecogniser("tiny", device="cpu", hints=["Jon", "Kowalczyk"]), sentence).tokens
    assert "Jon" in tokens
    assert "Kowalczyk" not in tokens


def test_settings_are_checked_before_any_download():
    assert {WhisperRecogniser(language=name).language for name in ("fr-CA", "French")} == {"fr"}
    for settings in ({"language": "klingon"}, {"device": "tpu"}):
        with pytest.raises(UsageError):
            WhisperRecogniser(**settings)


def test_conversion_keeps_what_timing_and_features_need(tiny):
    folder = tiny.prepare()
    # The publisher chose 6 heads; without them the converter falls back on 12.
    assert len(json.loads((folder / "config.json").read_text())["alignment_heads"]) == 6
    assert json.loads((folder / "preprocessor_config.json").read_text())["feature_size"] == 80
