"""Our features, graphs and search against Transformers' own Parakeet, on a tiny untrained model."""

import numpy as np
import pytest
import tokenizers
import torch
import transformers
from speech import noise, tone

import speechner
from speechner.recognisers.catalogue import open_recogniser
from speechner.recognisers.parakeet.features import log_mel
from speechner.recognisers.parakeet.onnx_network import OnnxNetwork
from speechner.recognisers.parakeet.search import greedy_search
from speechner.recognisers.parakeet.torch_network import TorchNetwork
from speechner.systems.folders import save_pipeline

BANDS = 32


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = tokenizers.SentencePieceBPETokenizer()
    tokenizer.train_from_iterator(["la mairie de Brest"] * 2, special_tokens=["<unk>"], show_progress=False)
    tokenizer.save(str(folder / "tokenizer.json"))
    blank = tokenizer.get_vocab_size()
    encoder = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    encoder |= {"num_mel_bins": BANDS, "subsampling_conv_channels": 8, "initializer_range": 0.15}
    config = transformers.ParakeetTDTConfig(
        encoder_config=encoder,
        vocab_size=blank + 1,
        blank_token_id=blank,
        decoder_hidden_size=16,
        initializer_range=0.3,
    )
    torch.manual_seed(0)
    model = transformers.ParakeetForTDT(config)
    for name, tensor in model.state_dict().items():
        if name.endswith(("bias", "running_mean", "running_var")):
            tensor += 0.3 * torch.rand_like(tensor)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def ours(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPEECHNER_CACHE", str(tmp_path_factory.mktemp("cache")))
        return OnnxNetwork(open_recogniser(folder).prepare())


@pytest.fixture(scope="module")
def theirs(folder):
    return TorchNetwork(folder, "cpu")


@pytest.fixture(scope="module")
def features():
    return [log_mel(noise(seconds, 0.1) + tone(seconds), BANDS) for seconds in (0.73, 2.4, 1.01)]


def test_features_are_those_of_the_publisher():
    samples = noise(1.234, 0.1) + tone(1.234)
    expected = transformers.ParakeetFeatureExtractor(128)(samples, sampling_rate=16000, return_tensors="np")
    frames = int(expected["attention_mask"].sum())
    np.testing.assert_allclose(log_mel(samples, 128), expected["input_features"][0, :frames], atol=2e-3)


def test_the_int8_encoder_is_close_to_the_original(ours, theirs, features):
    for found, expected in zip(ours.encode(features), theirs.encode(features), strict=True):
        assert found.shape == expected.shape
        assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)


@pytest.mark.parametrize("network", ["ours", "theirs"])
def test_a_short_clip_is_encoded_alike_alone_and_beside_a_long_one(request, network, features):
    network = request.getfixturevalue(network)
    alone, batched = network.encode(features[:1])[0], network.encode(features)[0]
    # A last bit may round one integer the other way. Padding that leaked would change far more.
    assert np.linalg.norm(alone - batched) < 0.005 * np.linalg.norm(alone)


def test_the_predictor_and_the_joint_network_are_the_originals(ours, theirs):
    random = np.random.default_rng(0)
    pieces, states = np.array([1, 4, ours.blank]), random.standard_normal((3, ours.state_width), np.float32)
    summed = random.standard_normal((3, 16), np.float32)
    found, expected = ([*net.predict(pieces, states), *net.join(summed)] for net in (ours, theirs))
    for own, reference in zip(found, expected, strict=True):
        np.testing.assert_allclose(own, reference, atol=1e-4)


def test_the_batched_search_gives_what_each_phrase_gives_alone(ours, features):
    encoded = ours.encode(features)
    together = [[emission[:3] for emission in found] for found in greedy_search(ours, encoded)]
    alone = [[emission[:3] for emission in greedy_search(ours, [each])[0]] for each in encoded]
    assert all(together)
    assert together == alone


@pytest.mark.parametrize("suffix", ["", "+tiny"])
def test_a_pipeline_folder_remembers_its_pretrained_recogniser(folder, suffix, tmp_path):
    recogniser = open_recogniser(f"{folder}{suffix}")
    save_pipeline(tmp_path / "model", recogniser, speechner.load().tagger)
    opened = speechner.load(tmp_path / "model").recogniser
    assert type(opened) is type(recogniser)
    assert getattr(opened, "parakeet", opened).source == str(folder)


def test_a_language_that_parakeet_lacks_is_refused():
    with pytest.raises(speechner.SpeechnerError, match="does not know the language ja"):
        speechner.load(asr="parakeet", language="ja")
