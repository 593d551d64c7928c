"""The forms in which the transformer tagger's encoder and tokeniser are cached."""

import json

import numpy as np
import pytest
import tokenizers
import torch
import transformers
from hypothesis import example, given
from hypothesis import strategies as st

from speechner import SpeechnerError
from speechner.tagging.transformer.encoder_cache import EncoderCache
from speechner.tagging.transformer.tokenisers import open_tokeniser, store_tokeniser

ROWS = [[0, 7, 9, 5, 2], [0, *range(4, 30), 2]]


@pytest.fixture(scope="module")
def encoder(tiny_encoder, tmp_path_factory):
    """A folder, adapters, and the states that torch gives. One channel is an outlier, as in XLM-R."""
    folder = tmp_path_factory.mktemp("outlier")
    (folder / "tokenizer.json").write_bytes((tiny_encoder / "tokenizer.json").read_bytes())
    torch.manual_seed(0)
    sizes = {"hidden_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 200}
    config = transformers.XLMRobertaConfig(vocab_size=40, initializer_range=0.1, **sizes)
    model = transformers.XLMRobertaModel(config, add_pooling_layer=False).eval().requires_grad_(False)
    model.encoder.layer[0].intermediate.dense.bias[3] = 500
    model.encoder.layer[0].output.dense.weight[:, 3] /= 500
    model.save_pretrained(folder)
    adapters = {}
    for name, module in model.named_modules():
        if isinstance(module, torch.nn.Linear):
            down, up = 0.01 * torch.randn(2, module.in_features), torch.randn(module.out_features, 2)
            down[:, 3] = 0
            adapters |= {f"{name}.down": down.numpy(), f"{name}.up": up.numpy()}
            module.weight += up @ down
    return str(folder), adapters, [model(torch.tensor([row])).last_hidden_state[0].numpy() for row in ROWS]


@pytest.fixture(autouse=True)
def _cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path))


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("mixed-int8", 0.05)])
def test_the_states_are_torchs_and_do_not_depend_on_the_batch(encoder, precision, tolerance):
    folder, adapters, expected = encoder
    encode = EncoderCache(folder, adapters, precision).open("cpu").encode
    for row, found, states in zip(ROWS, encode(ROWS), expected, strict=True):
        assert np.linalg.norm(found - states) < tolerance * np.linalg.norm(states)
        assert np.array_equal(encode([row])[0], found)


def test_plain_int8_and_the_form_for_gpus_are_ctranslate2s(encoder):
    import ctranslate2

    folder, adapters, expected = encoder
    (states,) = EncoderCache(folder, adapters, "int8").open("cpu").encode(ROWS[:1])
    assert np.corrcoef(states.ravel(), expected[0].ravel())[0, 1] > 0.5
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
        for_gpus = EncoderCache(folder, adapters, "mixed-int8").folder_for("auto")
    on_cpu = ctranslate2.Encoder(str(for_gpus), "cpu", compute_type="float32")
    states = np.array(on_cpu.forward_batch(ROWS[:1]).last_hidden_state)[0]
    np.testing.assert_allclose(states, expected[0], atol=0.02)


@pytest.mark.parametrize("name", ["embeddings.npy", "encoder.data", "encoder.onnx"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_cache_is_named(encoder, name, kept):
    cache = EncoderCache(*encoder[:2], "float32")
    path = cache.folder_for("cpu") / name
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(SpeechnerError, match="is damaged"):
        cache.open("cpu")


@pytest.fixture(scope="module")
def tokenisers(tmp_path_factory):
    source, target = tmp_path_factory.mktemp("whole"), tmp_path_factory.mktemp("indexed")
    tokenizer = tokenizers.SentencePieceUnigramTokenizer()
    text = ["la mairie d'Orléans ferme en 2004, après l'été (2004)", "la marée d'été, à 20 heures"] * 4
    tokenizer.train_from_iterator(
        text, 60, show_progress=False, special_tokens=["<s>", "</s>", "<unk>"], unk_token="<unk>"
    )
    description = json.loads(tokenizer.to_str())
    # As in XLM-R, whose last subword is a special one.
    mask = {"id": len(description["model"]["vocab"]), "content": "<mask>"}
    description["added_tokens"].append(description["added_tokens"][0] | mask)
    description["model"]["vocab"].append(["<mask>", 0.0])
    (source / "tokenizer.json").write_text(json.dumps(description))
    store_tokeniser(source, target)
    assert not (target / "tokenizer.json").exists()
    return [open_tokeniser(folder, r"(?<=\d),") for folder in (source, target)]


PARTS = ["la", " ", "mairie", "été", "e\u0301", "2004", ",", "<s>", "<mask>", "\0", "\U0001f600", "ﬁ", "▁"]


@given(text=st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=12).map("".join))
@example(text="")
def test_the_indexed_tokeniser_gives_the_subwords_of_the_whole_one(tokenisers, text):
    whole, indexed = tokenisers
    assert indexed.encode(text) == whole.encode(text)
    assert indexed.special_id("<mask>") == whole.special_id("<mask>")
