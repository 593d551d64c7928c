"""Whisper's cutting, retries and timing. The tiny model encodes, and what it hears is scripted."""

import json
from dataclasses import replace

import numpy as np
import pytest
from speech import music, noise, silence, speak, tone, write_wav

from speechner.annotation.transcript import Word
from speechner.audio.cutting import phrases
from speechner.audio.reading import SAMPLE_RATE, Recording
from speechner.errors import UsageError
from speechner.recognisers.whisper.recogniser import WhisperRecogniser

SAID = "Hello, my name is John and I live in London."


@pytest.fixture(scope="module")
def tiny():
    return WhisperRecogniser("tiny", device="cpu", language="en")


@pytest.fixture(scope="module")
def sentence():
    return speak(SAID.replace(",", ""), "en-us")


@pytest.fixture(scope="module")
def alone(tiny, sentence):
    return heard(tiny, sentence)


def heard(recogniser, samples):
    return recogniser.transcribe(Recording(samples, sample_rate=SAMPLE_RATE)).transcript


def spread(text, start, end):
    edges = np.linspace(start, end, len(text.split()) + 1).tolist()
    return [Word(*timed, 0.9) for timed in zip(text.split(), edges, edges[1:], strict=False)]


@pytest.fixture
def script(monkeypatch, tiny):
    """Makes the network hear `words(seconds, hints)` in each window. Gives the windows that it was handed."""

    def install(words=lambda seconds, hints: spread(SAID, 0, seconds), recogniser=tiny):
        def decode(encoded, lengths, language, hints=()):
            return [words(length / SAMPLE_RATE, hints) for length in lengths]

        windows = []
        monkeypatch.setattr(recogniser._network, "encode", windows.extend)
        monkeypatch.setattr(recogniser._network, "decode", decode)
        return windows

    return install


def test_whatever_is_heard_has_times_in_order_and_confidences(alone, sentence):
    times = [time for word in alone.words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert 0 <= times[0] < times[-1] <= len(sentence) / SAMPLE_RATE
    assert all(0 <= word.confidence <= 1 for word in alone.words)


def test_the_same_call_gives_the_same_result(tiny, sentence, alone):
    assert heard(tiny, sentence) == alone


def test_quiet_speech_reaches_the_network_as_loud_speech_does(tiny, sentence, script):
    windows = script()
    assert heard(tiny, sentence / 100).text == heard(tiny, sentence).text == SAID
    quiet, loud = (np.sqrt((window**2).sum()) for window in windows)
    assert quiet == pytest.approx(loud, rel=0.02)


def test_silence_and_an_offset_only_shift_the_times(tiny, sentence, alone, tmp_path):
    path = write_wav(tmp_path / "late.wav", np.concatenate([silence(75), sentence]), subtype="FLOAT")
    result = tiny.transcribe(Recording(path, offset=5))
    assert result.transcript.tokens == alone.tokens
    assert result.duration == pytest.approx(70 + len(sentence) / SAMPLE_RATE)
    starts = [word.start - 75 for word in result.transcript.words]
    assert starts == pytest.approx([word.start for word in alone.words], abs=0.002)


def test_a_truncated_file_is_decoded_and_marked(tiny, sentence, script, tmp_path):
    script()
    path = write_wav(tmp_path / "a.wav", np.concatenate([sentence, silence(5)]))
    path.write_bytes(path.read_bytes()[: -4 * 2 * SAMPLE_RATE])
    result = tiny.transcribe(Recording(path))
    assert (result.partial, result.transcript.text, result.recogniser) == (True, SAID, "openai/whisper-tiny")


def test_no_speech_gives_no_words(tiny):
    for samples in (silence(0), noise(1 / SAMPLE_RATE), noise(0.03), silence(10), noise(10), tone(10)):
        assert heard(tiny, samples).words == ()


@pytest.mark.parametrize(("french", "language"), [(0.1, "fr"), (0.01, "en")])
def test_the_language_is_that_of_the_speech_after_music(sentence, script, monkeypatch, french, language):
    detecting = WhisperRecogniser("tiny", device="cpu")
    windows = script(recogniser=detecting)
    monkeypatch.setattr(detecting._network, "language_probabilities", lambda _: [{"fr": french, "en": 0.9}])
    transcript = heard(detecting, np.concatenate([music(60), silence(1), sentence]))
    assert (transcript.language, len(windows)) == (language, 1)
    assert transcript.words[0].start > 60


def test_speech_that_whisper_skips_is_decoded_again(tiny, sentence, script):
    passes = iter([lambda _: spread("Hello, my name", 0, 1), lambda end: spread("is John.", 0, end)])
    script(lambda seconds, hints: next(passes, lambda _: [])(seconds))
    assert heard(tiny, sentence).text == "Hello, my name is John."


def test_a_looping_decoder_repeats_nothing(tiny, sentence, script):
    def looping(seconds, hints):
        words = spread(SAID, 0, seconds)
        return words + [replace(word, start=30, end=30) for word in words[-3:]] * 20

    script(looping)
    assert heard(tiny, sentence).text == SAID


def test_hints_spell_names_and_are_not_invented(sentence, script):
    hinted = WhisperRecogniser("tiny", device="cpu", language="en", hints=["Jon", "Kowalczyk"])
    copying = f"Kowalczyk {SAID.replace('John', 'Jon')}"
    script(lambda seconds, hints: spread(copying if hints else SAID, 0, seconds), hinted)
    assert heard(hinted, sentence).text == SAID.replace("John", "Jon")


def test_passages_that_share_a_window_each_get_their_own_words(tiny, sentence, script):
    early = list(phrases([sentence], 12))
    late = [replace(phrase, start=phrase.start + 500) for phrase in early]
    windows = script(
        lambda end, _: (
            spread("One two three", 0, end / 2 - 1.1) + spread("Four five.", end / 2 - 1.1, end - 1)
        )
    )
    first, second = tiny.words_of([late, early], "en")
    assert len(windows) == 1
    assert [[word.text for word in words] for words in (first, second)] == [
        ["One", "two", "three"],
        ["Four", "five", "."],
    ]
    assert 500 <= first[0].start < first[-1].end <= late[-1].end + 1e-6
    assert -1e-6 <= second[0].start < second[-1].end <= early[-1].end + 1e-6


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
