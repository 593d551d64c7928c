import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from speech import noise
from tones import say

from speechner.acoustic.features import compute_features
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.settings import acoustic_settings
from speechner.decoding.units import BLANK, Units
from speechner.training.batching import pack_by_size
from speechner.training.sequences import pad_features

UNITS = Units((" ", "a", "b"))


def model_of(preset):
    torch.manual_seed(0)
    settings = acoustic_settings(preset, {"network": {"width": 16, "channels": 4, "dropout": 0.0}})
    model = AcousticModel(UNITS, settings.features, settings.network)
    # Fresh batch norms leave zeros at zero, which would hide padding that leaks.
    for name, value in model.network.state_dict().items():
        if "norm" in name and value.is_floating_point():
            value.uniform_(0.5, 1.5)
    return model


def test_the_paper_preset_is_the_papers_network():
    settings = acoustic_settings("paper")
    assert (settings.features.window_ms, settings.features.mel_bands) == (20, 0)
    assert compute_features(noise(1), settings.features).shape[1] == 161
    with torch.device("meta"):
        modules = list(AcousticModel(UNITS, settings.features, settings.network).network.modules())
    assert sum(isinstance(module, torch.nn.Conv2d) for module in modules) == 2
    assert [module.hidden_size for module in modules if isinstance(module, torch.nn.LSTM)] == [800] * 10


def test_features_do_not_depend_on_loudness():
    settings, clip = acoustic_settings("paper").features, say(["a", "b"])
    torch.testing.assert_close(
        compute_features(clip / 100, settings), compute_features(clip, settings), atol=1e-2, rtol=0
    )


@pytest.mark.parametrize("preset", ["paper", "small"])
def test_a_clip_gives_the_same_output_alone_or_beside_a_long_one(preset):
    model, short = model_of(preset), say(["a"])
    (alone,), (batched, _) = model.posteriors([short]), model.posteriors([short, noise(4)])
    np.testing.assert_allclose(batched.log_probs, alone.log_probs, atol=1e-4)


def test_padding_does_not_reach_the_statistics_of_training():
    model = model_of("small")
    features, lengths = pad_features(
        [compute_features(clip, model.features) for clip in (say(["a"]), noise(1))]
    )
    tight, kept = model.network.train()(features, lengths)
    loose, _ = model.network(torch.nn.functional.pad(features, (0, 0, 0, 50)), lengths)
    torch.testing.assert_close(loose[0, : kept[0]], tight[0, : kept[0]], atol=1e-4, rtol=0)


def test_transfer_keeps_every_layer_but_the_softmax():
    model = model_of("small")
    before, after = (item.network.state_dict() for item in (model, model.transferred(UNITS)))
    assert [name for name in before if not before[name].equal(after[name])] == [
        "softmax.weight",
        "softmax.bias",
    ]


@given(st.lists(st.floats(0.125, 70), max_size=40), st.integers(0, 9))
def test_batches_hold_every_clip_once_within_the_padded_limit(durations, seed):
    batches = pack_by_size(durations, 30, np.random.default_rng(seed))
    assert sorted(index for batch in batches for index in batch) == list(range(len(durations)))
    longest = [max(durations[index] for index in batch) for batch in batches]
    assert all(
        len(batch) == 1 or len(batch) * size <= 30 for batch, size in zip(batches, longest, strict=True)
    )
    assert longest[:1] == sorted(longest)[-1:]


@pytest.mark.parametrize("count", [3, 300])
def test_a_new_output_layer_starts_by_expecting_blanks_however_many_units_it_has(count):
    settings = acoustic_settings("small")
    model = AcousticModel(UNITS, settings.features, settings.network)
    transferred = model.transferred(Units((" ", *(chr(0x4E00 + rank) for rank in range(count)))))
    for item in (model, transferred):
        (posteriors,) = item.posteriors([say(["a", "b"])])
        assert 0.7 < np.exp(posteriors.log_probs[:, BLANK]).mean() < 0.95
