"""A Parakeet that writes what a test tells it to, whatever it hears."""

import json
import string

import numpy as np
import tokenizers

from speechner.recognisers.parakeet.network import Transducer

PIECES = ["<unk>", *string.ascii_letters, *"▁àé'.,-"]


class ScriptedNetwork(Transducer):
    """Each frame gives a letter of `best`, and that of `second` `gap` lower in log-odds. `_` is a blank."""

    batch_seconds = 60.0

    def __init__(self, folder, best, second, gap):
        super().__init__(folder)
        self.frames = np.full((len(best) + 16, self.blank + 1), -40.0)
        for text, score in ((second, -gap), (best, 0.0)):
            for frame, letter in enumerate(f"{'_' * 11} {text}____".replace(" ", "▁")):
                self.frames[frame, self.blank if letter == "_" else PIECES.index(letter)] = score

    def encode(self, features):
        return [self.frames for _ in features]

    def predict(self, pieces, states):
        return np.zeros((len(pieces), self.blank + 1)), states

    def join(self, summed):
        durations = np.log(np.tile([0.01, 0.99], (len(summed), 1)))
        return summed - np.logaddexp.reduce(summed, axis=1, keepdims=True), durations


def write_scripted(folder):
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    tokenizers.SentencePieceBPETokenizer(vocabulary, []).save(str(folder / "tokenizer.json"))
    config = {"vocab_size": len(PIECES) + 1, "blank_token_id": len(PIECES), "durations": [0, 1]}
    config |= {"max_symbols_per_step": 5, "num_decoder_layers": 1, "decoder_hidden_size": 1}
    config["encoder_config"] = {"num_mel_bins": 16, "subsampling_factor": 4}
    (folder / "config.json").write_text(json.dumps(config))
    return folder
