"""Pretrained encoders, in their real architectures but tiny and untrained."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from tones import OVERRIDES, TINY, say

import speechner
from speechner.acoustic.encoder import Encoder
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.pretrained import PretrainedModel
from speechner.acoustic.settings import acoustic_settings
from speechner.acoustic.training import train_acoustic
from speechner.corpora.an4 import read_an4
from speechner.decoding.units import Units


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    convolutions = {"conv_dim": [32] * 2, "conv_stride": [80, 4], "conv_kernel": [160, 4]}
    config = transformers.Wav2Vec2Config(**sizes, **convolutions, num_conv_pos_embeddings=4)
    transformers.Wav2Vec2ForCTC(config).save_pretrained(folder / "wav2vec2")
    parts = {
        f"{side}_{name}": 2
        for side in ("encoder", "decoder")
        for name in ("layers", "attention_heads", "ffn_dim")
    }
    transformers.WhisperModel(transformers.WhisperConfig(d_model=8, **parts)).save_pretrained(
        folder / "whisper"
    )
    return folder


def settings_for(folder, training=None, **encoder):
    return acoustic_settings(
        "small", TINY, {"encoder": {"name": str(folder), **encoder}, "training": training or {}}
    )


@pytest.mark.parametrize("family", ["wav2vec2", "whisper"])
@pytest.mark.parametrize("frozen", [True, False])
def test_a_clip_gives_the_same_alone_batched_quieter_and_reloaded(encoders, family, frozen, tmp_path):
    copy = shutil.copytree(encoders / family, tmp_path / "encoder")
    settings = settings_for(copy, frozen=frozen, layers=[1, 2], stride=2)
    model = PretrainedModel(Units((" ", "a")), settings.features, settings.network, settings.encoder)
    clip = say(["a", "b"])
    (alone,) = model.posteriors([clip])
    model.save(tmp_path / "model")
    if not frozen:
        shutil.rmtree(copy)
    beside, long, _ = AcousticModel.load(tmp_path / "model").posteriors(
        [clip / 64, np.tile(clip, 66), clip[:0]]
    )
    np.testing.assert_allclose(beside.log_probs, alone.log_probs, atol=1e-4)
    assert len(long.log_probs) * long.frame_seconds == pytest.approx(long.duration + 0.4, abs=0.04)


def test_the_layers_read_are_the_publishers(encoders):
    settings = settings_for(encoders / "wav2vec2", frozen=False)
    model = PretrainedModel(Units((" ",)), settings.features, settings.network, settings.encoder)
    samples, whole = torch.randn(8000), transformers.AutoModel.from_pretrained(encoders / "wav2vec2")
    expected = whole(samples[None], output_hidden_states=True).hidden_states[2][0]
    found = model.network.encoder.eval()(samples)
    torch.testing.assert_close(found[: len(expected)], expected, atol=1e-3, rtol=0)


def test_fine_tuning_moves_the_transformer_slowly_and_the_convolutions_not_at_all(
    encoders, tone_corpus, tmp_path
):
    lines = read_an4(tone_corpus, "test")
    settings = settings_for(encoders / "wav2vec2", {"epochs": 2}, frozen=False)
    before = transformers.AutoModel.from_pretrained(encoders / "wav2vec2").state_dict()
    model = train_acoustic(lines, lines[:2], settings, tmp_path, level="words")
    after = model.transferred(Units((" ",))).network.encoder.model.state_dict()
    moves = {name: (value - before[name]).abs().max().item() for name, value in after.items()}
    assert 0 < max(move for name, move in moves.items() if name.startswith("encoder.layers")) < 0.005
    assert not any(move for name, move in moves.items() if not name.startswith("encoder.layers"))


def test_a_recipe_encodes_each_clip_once_for_its_three_pretrained_rows(
    cli, encoders, tone_corpus, tmp_path, monkeypatch
):
    calls, forward = [], Encoder.forward
    monkeypatch.setattr(Encoder, "forward", lambda *given: calls.append(1) or forward(*given))
    corpus = tmp_path / "corpus"
    speechner.write_manifest(corpus / "train.jsonl", read_an4(tone_corpus, "train"))
    speechner.write_manifest(corpus / "test.jsonl", read_an4(tone_corpus, "test"))
    options = [f"--set={table}.{key}={value}" for table, keys in TINY.items() for key, value in keys.items()]
    options += ["--set=training.epochs=1", "--set=pretrained.training.epochs=12", "--set=tune=false"]
    options += [f"--set=pretrained.encoder.name={encoders / 'wav2vec2'}", '--set=lms=["4gram"]', "--jobs=1"]
    command = ["recipe", "custom", "--corpus", corpus, "--workdir", tmp_path / "exp", *options]
    cli(*command, "--stop-stage=3")
    assert len(calls) == 72
    report = cli(*command).stdout
    rows = {row["name"]: row for row in json.loads((tmp_path / "exp/results.json").read_text())["systems"]}
    assert rows["asr-pretrained"]["wer"] <= 30
    assert max(rows["e2e-pretrained-4gram"]["ser"], rows["pipeline-pretrained"]["ser"]) <= 40
    for name in ("learning-curves", "systems", "errors-by-label"):
        assert (
            f"(plots/{name}.svg)" in report
            and "pretrained" in (tmp_path / f"exp/plots/{name}.svg").read_text()
        )


@pytest.mark.parametrize("family", ["wav2vec2", "whisper"])
def test_joined_clips_keep_their_own_frames(encoders, family):
    settings = settings_for(encoders / family, layers=[1], stride=3)
    model = PretrainedModel(Units((" ", "a")), settings.features, settings.network, settings.encoder)
    clips = [say(["a", "b"])[:-7], say(["b"])[:-333], say(["b", "a", "a"])]
    joined, alone = model.joined_inputs(clips), list(map(model.inputs, clips))
    assert [part.shape for part in joined] == [part.shape for part in alone]
    # An untrained Whisper says little but where a frame is in the window.
    for part, own in zip(joined, alone, strict=True) if family == "wav2vec2" else ():
        distances = {shift: torch.dist(part.roll(shift, 0), own) for shift in (-1, 0, 1)}
        assert min(distances, key=distances.get) == 0


def test_a_curriculum_shares_its_features_and_joins_only_the_train_clips(
    cli, encoders, tone_corpus, tmp_path, monkeypatch
):
    heard, forward = [], Encoder.forward
    monkeypatch.setattr(Encoder, "forward", lambda *given: heard.append(len(given[1])) or forward(*given))
    speechner.write_manifest(tmp_path / "train.jsonl", read_an4(tone_corpus, "train"))
    speechner.write_manifest(tmp_path / "dev.jsonl", read_an4(tone_corpus, "test")[:2])
    command = ["train", "acoustic", tmp_path / "train.jsonl", "--dev", tmp_path / "dev.jsonl", *OVERRIDES]
    command += ["--features", tmp_path / "features", "--set=training.epochs=1"]
    first = ["--encoder", encoders / "whisper", "--set=encoder.joined_seconds=30", "--level=words"]
    cli(*command, *first, "--output", tmp_path / "asr")
    seconds = [length / 16000 for length in heard]
    assert len(seconds) < 15 and 20 < max(seconds) <= 30 and max(seconds[-2:]) < 10
    cli(*command, "--init", tmp_path / "asr", "--output", tmp_path / "e2e")
    assert len(heard) == len(seconds)


def test_another_kind_of_model_is_refused(tiny_encoder):
    settings = settings_for(tiny_encoder)
    with pytest.raises(speechner.SpeechnerError, match="is a xlm-roberta model"):
        PretrainedModel(Units((" ",)), settings.features, settings.network, settings.encoder)
