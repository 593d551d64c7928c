"""Each clip is checked once, and decoded once."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch
from tones import say, tiny_settings

from speechner.acoustic.examples import check_examples
from speechner.acoustic.training import train_acoustic
from speechner.annotation.tokens import from_text
from speechner.audio.reading import read_samples
from speechner.corpora.manifest import Utterance
from speechner.decoding.units import Units


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("speechner.acoustic.clip_copies._SPARE_BYTES", 0)
    return tmp_path / "cache"


@pytest.fixture
def lines(tmp_path):
    """Three clips of 48 kHz MP3, and one that needs no decoding."""
    for word in "abc":
        soundfile.write(tmp_path / f"{word}.mp3", np.repeat(say([word] * 3), 3), 48_000)
    soundfile.write(tmp_path / "o.wav", say(["o"]), 16_000)
    names = ("a.mp3", "b.mp3", "c.mp3", "o.wav")
    return [Utterance(name, from_text(name[0]), tmp_path / name) for name in names]


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that are checked or copied."""
    names = []

    def reading(path, *stretch):
        names.append(path.name)
        return read_samples(path, *stretch)

    for module in ("clip_checks", "clip_copies"):
        monkeypatch.setattr(f"speechner.acoustic.{module}.read_samples", reading)
    return names


def check(lines, copies=None):
    units = Units.characters([line.transcript for line in lines])
    return check_examples(lines, units, tiny_settings(max_left_out_share=0.5), "train", copies)


def test_later_epochs_and_phases_decode_nothing(lines, decoded, tmp_path):
    for level in ("words", "types"):
        folder, settings = tmp_path / level, tiny_settings(epochs=2)
        train_acoustic(
            lines, lines[:1], settings, folder, level=level, device="cpu", feature_folder=tmp_path / "f"
        )
    assert decoded == [line.id for line in lines]
    assert len(list(tmp_path.rglob("*.npy"))) == 3


def test_another_run_checks_nothing_and_learns_the_same(lines, decoded, tmp_path):
    def weights(name):
        model = train_acoustic(lines, lines[:1], tiny_settings(epochs=2), tmp_path / name, device="cpu")
        return model.network.state_dict()

    first = weights("first")
    decoded.clear()
    check(lines)
    assert not decoded
    torch.testing.assert_close(weights("second"), first, atol=0, rtol=0)
    assert sorted(decoded) == ["a.mp3", "b.mp3", "c.mp3"]


def test_a_changed_file_or_stretch_is_checked_again(lines, decoded, tmp_path):
    check(lines, tmp_path / "copies")
    decoded.clear()
    lines[0].audio.write_bytes(b"no longer audio")
    examples = check([*lines[:3], replace(lines[3], duration=0.2)], tmp_path / "copies")
    assert decoded == ["a.mp3", "o.wav"]
    assert [item.audio.name for item in examples] == ["b.mp3", "c.mp3", "o.wav"] and examples[
        -1
    ].duration == 0.2


def test_a_copy_is_true_to_its_clip_even_if_it_is_damaged_or_cannot_be_kept(lines, tmp_path, logged):
    example = check(lines, copies := tmp_path / "copies")[0]
    kept = example.samples()
    np.testing.assert_allclose(kept, read_samples(example.audio), rtol=1e-3, atol=1e-7)
    for path in copies.rglob("*.npy"):
        path.write_bytes(path.read_bytes()[:200])
    np.testing.assert_array_equal(example.samples(), kept)
    shutil.rmtree(copies)
    copies.touch()
    np.testing.assert_array_equal(example.samples(), kept)
    assert "decoded again in every epoch" in logged()[0]


def test_a_damaged_or_unwritable_cache_only_costs_time(lines, cache, logged):
    durations = [item.duration for item in check(lines)]
    for path in cache.rglob("*.json"):
        path.write_text("[1]")
    assert [item.duration for item in check(lines)] == durations
    shutil.rmtree(cache)
    cache.touch()
    assert [item.duration for item in check(lines)] == durations
    assert "will check these clips again" in logged()[0]


def test_several_processes_find_what_one_does(lines, cache, monkeypatch, logged):
    lines.insert(1, replace(lines[0], id="lost", audio=cache / "lost.wav"))
    alone = [(item.audio, item.duration) for item in check(lines)]
    shutil.rmtree(cache)
    monkeypatch.setattr("speechner.acoustic.clip_checks._CLIPS_PER_TASK", 1)
    monkeypatch.setattr("speechner.acoustic.clip_checks.own_cores", lambda: 2)
    assert [(item.audio, item.duration) for item in check(lines)] == alone
    assert sum("clip lost is left out" in message for message in logged()) == 2
