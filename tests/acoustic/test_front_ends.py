import json

import numpy as np
import pytest
import torch
from tones import TINY, say

from speechner.acoustic.front_ends import catalogue
from speechner.acoustic.front_ends.front_end import FrontEnd
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.settings import acoustic_settings
from speechner.acoustic.training import train_acoustic
from speechner.corpora.an4 import read_an4
from speechner.decoding.units import Units
from speechner.errors import SpeechnerError


class Blocks(FrontEnd):
    """The first samples of every 20 ms."""

    kind, width, frame_seconds = "blocks", 8, 0.02

    @classmethod
    def accepts(cls, encoder):
        return encoder is not None and encoder.name == "blocks"

    def frame_count(self, samples):
        return samples // 320

    def inputs(self, samples, device=None):
        return torch.tensor(samples).unfold(0, 320, 320)[:, :8].clone()

    def description(self):
        return super().description() | {"encoder": self.encoder.model_dump()}


def test_a_new_front_end_trains_transfers_and_reopens(tone_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "FRONT_ENDS", [Blocks, *catalogue.FRONT_ENDS])
    lines = read_an4(tone_corpus, "test")[:4]
    settings = acoustic_settings("small", TINY, {"encoder": {"name": "blocks"}, "training": {"epochs": 1}})
    words = train_acoustic(lines, lines, settings, tmp_path / "words", level="words", device="cpu")
    model = train_acoustic(lines, lines, settings, tmp_path / "trees", init=words, device="cpu")
    model.save(tmp_path / "model")
    clip = say(["a", "b"])
    (before,), (after,) = (
        item.posteriors([clip]) for item in (model, AcousticModel.load(tmp_path / "model"))
    )
    assert len(after.log_probs) == len(clip) // 320
    np.testing.assert_array_equal(before.log_probs, after.log_probs)


def test_a_folder_with_an_unknown_front_end_is_refused(tmp_path):
    settings = acoustic_settings("small", TINY)
    AcousticModel(Units((" ",)), settings.features, settings.network).save(tmp_path)
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"kind": "cochlea"}))
    with pytest.raises(SpeechnerError, match="'cochlea'"):
        AcousticModel.load(tmp_path)
