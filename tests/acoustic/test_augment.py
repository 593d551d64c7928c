import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from speech import tone
from tones import OVERRIDES

from speechner import write_manifest
from speechner.acoustic.augment import change_speed, degrade, mask_features
from speechner.acoustic.features import compute_features
from speechner.acoustic.settings import AugmentSettings, FeatureSettings
from speechner.audio.reading import SAMPLE_RATE
from speechner.corpora.an4 import read_an4

EFFECTS = ("reverberation_share", "noise_share", "telephone_share")


@pytest.fixture(scope="module")
def torchaudio():
    try:
        import torchaudio
    except (ImportError, OSError, RuntimeError):
        pytest.skip("needs a torchaudio that loads beside this PyTorch")
    return torchaudio


needs_torchaudio = pytest.mark.usefixtures("torchaudio")


def decibels(samples):
    """The frequency of each bin, and its level under that of the loudest."""
    levels = 20 * np.log10(np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) + 1e-9)
    return np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE), levels - levels.max()


def degraded(samples, effect, seed=0):
    return degrade(samples, AugmentSettings(**{effect: 1.0}), np.random.default_rng(seed))


@needs_torchaudio
@pytest.mark.parametrize("speed", [0.9, 0.97, 1.1])
def test_a_change_of_speed_moves_a_high_tone_and_adds_no_other(speed):
    changed = change_speed(tone(1, 6000), speed)
    hertz, levels = decibels(changed)
    assert len(changed) == pytest.approx(SAMPLE_RATE / speed, abs=1)
    assert hertz[levels.argmax()] == pytest.approx(6000 * speed, abs=2)
    assert levels[abs(hertz - 6000 * speed) > 50].max() < -50


@needs_torchaudio
def test_noise_lies_5_to_30_decibels_under_the_voice():
    voice = 0.01 * tone(1, 440)
    ratios = [
        20 * np.log10(voice.std() / (degraded(voice, "noise_share", n) - voice).std()) for n in range(20)
    ]
    assert 4.9 < min(ratios) < 12 and 23 < max(ratios) < 30.1


@needs_torchaudio
def test_a_room_adds_an_echo_that_dies_away_and_delays_nothing():
    click = np.zeros(SAMPLE_RATE, np.float32)
    click[1000] = 1
    heard = np.abs(degraded(click, "reverberation_share"))
    assert heard.argmax() == 1000 and heard[:1000].max() < 1e-5
    assert heard[1001:1500].mean() > 2 * heard[3000:3500].mean() > 1e-5


@needs_torchaudio
def test_a_telephone_keeps_its_band_alone_at_any_level():
    hertz, levels = decibels(degraded(100 * (tone(1, 60) + tone(1, 1000) + tone(1, 6000)), "telephone_share"))
    assert hertz[levels.argmax()] == 1000
    assert levels[hertz == 60] < -20 and levels[hertz > 1100].max() < -40


@needs_torchaudio
@settings(max_examples=40)
@given(st.integers(0, 3000), st.sampled_from([0.0, 1e-6, 1.0]), st.integers(0, 99))
def test_any_clip_keeps_its_length_stays_finite_and_changes_alike_for_one_seed(length, level, seed):
    clip = level * np.random.default_rng(seed).standard_normal(length).astype(np.float32)
    every = AugmentSettings(**dict.fromkeys(EFFECTS, 1.0))
    first, second = (degrade(clip, every, np.random.default_rng(seed)) for _ in range(2))
    assert first.shape == clip.shape and np.isfinite(first).all() and (first == second).all()


@needs_torchaudio
def test_masks_keep_to_their_sizes_follow_their_seed_and_leave_the_global_generator_alone():
    one_of_each = AugmentSettings(frequency_masks=1, time_masks_per_second=1.0)

    def masked(seed):
        mask_features(features := torch.ones(100, 40), one_of_each, np.random.default_rng(seed))
        return features == 0

    state = torch.get_rng_state()
    masks = [masked(seed) for seed in range(100)]
    assert {int(mask.all(dim=0).sum()) for mask in masks} == set(range(7))
    assert {int(mask.all(dim=1).sum()) for mask in masks} == set(range(11))
    assert masks[3].equal(masked(3)) and torch.get_rng_state().equal(state)


@pytest.mark.parametrize(("window_ms", "bands"), [(20, 0), (25, 64)])
def test_the_features_are_torchaudios_spectrogram_normalised(torchaudio, window_ms, bands):
    clip = torch.from_numpy(
        tone(1, 700) + 0.1 * np.random.default_rng(0).standard_normal(SAMPLE_RATE)
    ).float()
    clip = (clip - clip.mean()) / clip.std(correction=0)
    shape = {"n_fft": window_ms * 16, "hop_length": 160, "pad_mode": "constant"}
    transforms = torchaudio.transforms
    spectrogram = (
        transforms.MelSpectrogram(n_mels=bands, **shape) if bands else transforms.Spectrogram(**shape)
    )
    expected = (spectrogram(clip) + 1e-4).log().T
    expected = expected - expected.mean(dim=0)
    ours = compute_features(
        clip.numpy(), FeatureSettings(window_ms=window_ms, mel_bands=bands, padding_seconds=0)
    )
    # Our triangles are straight on the mel scale, and torchaudio's in hertz.
    tolerance = 0.03 if bands else 1e-3
    torch.testing.assert_close(ours, expected / expected.square().mean().sqrt(), atol=tolerance, rtol=0)


@pytest.fixture
def training(tone_corpus, tmp_path):
    write_manifest(tmp_path / "train.jsonl", read_an4(tone_corpus, "train")[:15])
    return [
        "train",
        "acoustic",
        tmp_path / "train.jsonl",
        "--device=cpu",
        *OVERRIDES,
        "--set=training.epochs=2",
    ]


@needs_torchaudio
def test_each_effect_changes_what_is_learned(cli, training, tmp_path):
    for effect in EFFECTS:
        cli(*training, "--output", tmp_path / effect, f"--set=augment.{effect}=0.5")
    assert len({(tmp_path / effect / "acoustic/weights.safetensors").read_bytes() for effect in EFFECTS}) == 3


def test_with_a_broken_torchaudio_training_says_so_once_and_what_does_not_augment_never_meets_it(
    training, tone_corpus, tmp_path
):
    met = tmp_path / "met"
    (tmp_path / "torchaudio.py").write_text(f"open({str(met)!r}, 'w'); raise OSError('no libtorch_cuda.so')")
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))

    def run(*command):
        command, environment = (
            [sys.executable, "-m", "speechner", *command],
            os.environ | {"PYTHONPATH": paths},
        )
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr

    said = run(*training, "--output", tmp_path / "model", "--set=augment.noise_share=1")
    assert said.count("without augmentation") == 1 and "libtorch_cuda.so" in said and "pip install" in said
    met.unlink()
    unaugmented = [f"--set=augment.{key}=0" for key in ("speed", "frequency_masks", "time_masks_per_second")]
    assert "without augmentation" not in run(*training, "--output", tmp_path / "plain", *unaugmented)
    run("decode", next(tone_corpus.rglob("*.wav")), "--model", tmp_path / "model", "--device=cpu")
    assert not met.exists()
