"""Decoding from the command line, with the real Parakeet and the shipped tagger."""

import json

import numpy as np
import pytest
import soundfile
from speech import ffmpeg, music, noise, silence, tone, write_wav

import speechner
from speechner.audio.reading import read_samples

PARAKEET = ["--asr", "parakeet", "--format", "json"]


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
    ffmpeg("-i", clean, "-ar", 8000, "-c:a", "pcm_mulaw", tmp_path / "telephone.wav")
    ffmpeg("-i", clean, "-ar", 44100, "-ac", 2, tmp_path / "stereo.m4a")
    first, *others, waiting = results_of(cli("decode", tmp_path, *PARAKEET))
    ((label, _),) = entities_of(first)
    assert (first["id"], first["language"], label[:3]) == ("a clean é", "fr", "loc")
    assert [entities_of(result) for result in (*others, waiting)] == [entities_of(first)] * 5
    (early,), (late,) = first["entities"], waiting["entities"]
    assert 0 < early["start"] < early["end"] <= first["duration"] and 0 < early["confidence"] <= 1
    assert late["start"] == pytest.approx(early["start"] + 75, abs=0.15)


def test_an_array_and_a_channel_give_what_the_file_gives(speech, tmp_path):
    stereo = np.stack([np.zeros_like(speech), speech], axis=1)
    path, system = write_wav(tmp_path / "call.wav", stereo), speechner.load(asr="parakeet")
    from_file = system.decode(path, channel=2)
    assert from_file.language == "fr" and from_file.entities
    assert (
        system.decode(soundfile.read(path, dtype="int16")[0], 16000, channel=2).transcript
        == from_file.transcript
    )
    assert system.decode(path, channel=1).words == ()
    with pytest.raises(speechner.SpeechnerError, match="sample_rate"):
        system.decode(stereo)


def test_the_demo_clip_gives_timed_entities(cli, request):
    (result,) = results_of(cli("decode", request.config.rootpath / "examples/demo.ogg", *PARAKEET))
    assert ("loc.adm.town", "Marseille") in entities_of(result)
    assert all(0 <= entity["start"] < entity["end"] <= result["duration"] for entity in result["entities"])
    assert (result["language"], result["recogniser"]) == ("fr", "nvidia/parakeet-tdt-0.6b-v3")


def test_sound_with_no_speech_gives_an_empty_result_and_loads_no_model(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    for rank, samples in enumerate(
        [silence(0), noise(1 / 16000), noise(0.03), silence(10), noise(10), tone(10)]
    ):
        write_wav(tmp_path / f"{rank}.wav", samples)
    assert [result["text"] for result in results_of(cli("decode", tmp_path, "--format", "json"))] == [""] * 6
    assert not (tmp_path / "cache").exists()


def test_short_turns_after_music_are_all_heard_in_their_language(shared):
    lines = speechner.read_manifest(shared / "data/commonvoice-fr/manifest.jsonl")[:6]
    parts = [music(60), *(read_samples(line.audio) for line in lines)]
    result = speechner.load(asr="parakeet").decode(np.concatenate(parts), 16000)
    times = [time for word in result.words for time in (word.start, word.end)]
    assert result.language == "fr" and times == sorted(times)
    edges = np.cumsum([0, *map(len, parts)]) / 16000
    during_music, *by_turn = np.histogram([word.start for word in result.words], edges)[0]
    assert during_music == 0 and min(by_turn) >= 3


def test_bad_files_do_not_stop_the_others(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        write_wav(tmp_path / folder / "same.wav", silence(1))
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("not audio")
    (tmp_path / "cut.wav").write_bytes(write_wav(tmp_path / "cut.wav", silence(4)).read_bytes()[:64_044])
    run = cli("decode", "empty.wav", "a", "notes.mp3", "cut.wav", "gone.wav", "b", *PARAKEET, status=1)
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
    assert len(cli("download", "--asr", "parakeet+tiny").stdout.splitlines()) == 3
