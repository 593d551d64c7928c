"""The default system from the command line, with whisper-tiny."""

import json

import numpy as np
import pytest
import soundfile
from speech import ffmpeg, silence, write_wav

import speechner
from speechner.audio.reading import read_samples

TINY = ["--asr", "tiny", "--language", "fr", "--format", "json"]


@pytest.fixture(scope="module")
def speech(shared):
    """A real voice saying "Il grandit en Floride"."""
    lines = speechner.read_manifest(shared / "data/commonvoice-fr/manifest.jsonl")
    return next(read_samples(line.audio) for line in lines if "Floride" in line.text)


def results_of(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def entities_of(result):
    return [(entity["label"], entity["text"]) for entity in result["entities"]]


def test_every_encoding_of_an_utterance_gives_the_same_entities(cli, speech, tmp_path):
    clean = write_wav(tmp_path / "a clean é.WAV", speech)
    write_wav(tmp_path / "quiet.wav", speech / 100, subtype="PCM_24")
    write_wav(tmp_path / "opposed.wav", np.stack([speech, -speech], axis=1))
    write_wav(tmp_path / "waiting.wav", np.concatenate([silence(75), speech]))
    ffmpeg("-i", clean, "-ar", 44100, "-ac", 2, tmp_path / "stereo.m4a")
    first, *others, waiting = results_of(cli("decode", tmp_path, *TINY))
    ((label, _),) = entities_of(first)
    assert (first["id"], first["language"], label[:3]) == ("a clean é", "fr", "loc")
    assert [entities_of(result) for result in (*others, waiting)] == [entities_of(first)] * 4
    (early,), (late,) = first["entities"], waiting["entities"]
    assert 0 < early["start"] < early["end"] <= first["duration"] and 0 < early["confidence"] <= 1
    assert late["start"] == pytest.approx(early["start"] + 75, abs=0.15)


def test_an_array_and_a_channel_give_what_the_file_gives(speech, tmp_path):
    stereo = np.stack([np.zeros_like(speech), speech], axis=1)
    path, system = write_wav(tmp_path / "call.wav", stereo), speechner.load(asr="tiny")
    from_file = system.decode(path, channel=2)
    assert from_file.language == "fr" and from_file.entities
    assert (
        system.decode(soundfile.read(path, dtype="int16")[0], 16000, channel=2).transcript
        == from_file.transcript
    )
    assert system.decode(path, channel=1).words == ()
    with pytest.raises(speechner.SpeechnerError, match="sample_rate"):
        system.decode(stereo)


def test_the_demo_clip_gives_timed_words(cli, request):
    """The tiny model makes out little of a synthetic voice."""
    (result,) = results_of(cli("decode", request.config.rootpath / "examples/demo.ogg", *TINY))
    assert result["text"].startswith("Bonjour")
    assert all(0 <= word["start"] <= word["end"] <= result["duration"] for word in result["words"])


def test_bad_files_do_not_stop_the_others(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        write_wav(tmp_path / folder / "same.wav", silence(1))
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("not audio")
    (tmp_path / "cut.wav").write_bytes(write_wav(tmp_path / "cut.wav", silence(4)).read_bytes()[:64_044])
    run = cli("decode", "empty.wav", "a", "notes.mp3", "cut.wav", "gone.wav", "b", *TINY, status=1)
    assert [
        (result["id"], result["duration"], result.get("partial"), result["text"])
        for result in results_of(run)
    ] == [
        ("a/same.wav", 1, None, ""),
        ("cut", 2, True, ""),
        ("b/same.wav", 1, None, ""),
    ]
    errors = [line.split(":")[1].strip() for line in run.stderr.splitlines() if line.startswith("error")]
    assert errors == ["empty.wav", "notes.mp3", "cut.wav", "gone.wav"]


def test_an_input_or_an_earlier_result_is_never_lost(cli, tmp_path):
    audio, earlier = write_wav(tmp_path / "a.wav", silence(1)), tmp_path / "earlier.jsonl"
    assert "is also an input" in cli("decode", tmp_path, "--output", audio, status=2).stderr
    earlier.write_text("kept")
    cli("decode", tmp_path / "gone.wav", "--output", earlier, status=1)
    assert earlier.read_text() == "kept"


@pytest.mark.parametrize(
    "option", [["--asr", "huge"], ["--language", "klingon"], ["--device", "tpu"], ["--lm", "a.arpa"]]
)
def test_a_wrong_call_exits_with_2(cli, option):
    assert cli("decode", "a.wav", *option, status=2).stderr.startswith("error: ")


def test_download_prints_the_folders_that_decoding_needs(cli):
    assert len(cli("download", "--asr", "tiny").stdout.splitlines()) == 2
