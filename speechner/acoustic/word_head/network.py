"""The word head's layers and losses, as torch trains them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, ctc_loss, pad

from speechner.acoustic.deepspeech2 import Recurrent
from speechner.acoustic.settings import NetworkSettings
from speechner.acoustic.word_head.head import SLOTS
from speechner.acoustic.word_head.spellings import UNKNOWN, Spellings
from speechner.decoding.units import BLANK
from speechner.training.sequences import SequenceNorm, frame_mask, reversal_of

_FEATURE_WIDTH, _SOUND_WIDTH, _CONTEXT_WIDTH = 64, 32, 128
_OTHER_WORDS = 256
_IMPOSSIBLE = -1e4


class Words(NamedTuple):
    """The words of all a batch's lines in a row. `heard` lists those that `sounds` has a row for."""

    vectors: Tensor
    features: Tensor
    lengths: Tensor
    heard: Tensor
    sounds: Tensor


class Outputs(NamedTuple):
    """For each word: the log-probabilities in its slots, and what its neighbours say of it."""

    opens: Tensor
    closes: Tensor
    contexts: Tensor


class WordNetwork(nn.Module):
    def __init__(
        self, settings: NetworkSettings, spellings: Spellings, sound_width: int, labels: int
    ) -> None:
        super().__init__()
        width, self.residual = settings.width, settings.residual
        self.features = nn.Embedding(len(spellings.features) + 1, _FEATURE_WIDTH, padding_idx=UNKNOWN)
        self.spelling = nn.Linear(spellings.width + _FEATURE_WIDTH, width)
        self.condenser = nn.Linear(sound_width, _SOUND_WIDTH, bias=False)
        self.sound = nn.Linear(_SOUND_WIDTH, width, bias=False)
        self.recurrent = nn.ModuleList(Recurrent(width, width) for _ in range(settings.layers))
        self.dropout = nn.Dropout(settings.dropout)
        self.norm = SequenceNorm(width)
        self.context, self.candidate = nn.Linear(2 * width, _CONTEXT_WIDTH), nn.Linear(width, _CONTEXT_WIDTH)
        # Each slot scores the blank and every label before its word, and the blank and the close after it.
        self.softmax = nn.Linear(width, SLOTS * (labels + 3))
        with torch.no_grad():
            self.features.weight *= 0.1
            # The sound starts with no say, so that it gains only the weight that it earns.
            self.sound.weight.zero_()
            # Nearly every slot is blank. Starting there spares the first steps a large, useless gradient.
            biases = self.softmax.bias.view(SLOTS, -1)
            biases[:, BLANK], biases[:, -2] = 3 + np.log(labels + 1), 3

    def embedded(self, vectors: Tensor, features: Tensor) -> Tensor:
        return self.spelling(torch.cat([vectors, self.features(features).sum(dim=1)], dim=1))

    def forward(self, words: Words) -> Outputs:
        rows = self.embedded(words.vectors, words.features)
        rows = self.dropout(rows.index_add(0, words.heard, self.sound(self.condenser(words.sounds))))
        longest = int(words.lengths.max())
        mask, reversal = frame_mask(words.lengths, longest), reversal_of(words.lengths, longest)
        places = mask.flatten().nonzero().squeeze(1)

        def unpadded(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, places)

        hidden = rows.new_zeros(mask.numel(), rows.shape[1]).index_copy(0, places, rows).view(*mask.shape, -1)
        for index, layer in enumerate(self.recurrent):
            assert isinstance(layer, Recurrent)
            ahead, behind = layer.directions(hidden, mask, reversal)
            if not index:
                before = pad(ahead, (0, 0, 1, 0))[:, :-1]
                after = pad(behind * mask[..., None], (0, 0, 0, 1))[:, 1:]
                contexts = self.context(unpadded(torch.cat([before, after], dim=2)))
            outputs = self.dropout(ahead + behind)
            hidden = hidden + outputs if self.residual else outputs
        logits = self.softmax(unpadded(self.norm.normalise(hidden, mask))).float().view(len(rows), SLOTS, -1)
        return Outputs(logits[..., :-2].log_softmax(dim=2), logits[..., -2:].log_softmax(dim=2), contexts)

    def word_loss(self, contexts: Tensor, vectors: Tensor, features: Tensor) -> Tensor:
        """Each word must be told by its context from some other words of the batch. The loss is their sum."""
        candidates = self.candidate(self.embedded(vectors, features))
        others = candidates[torch.randperm(len(candidates), device=candidates.device)[:_OTHER_WORDS]]
        scores = torch.cat([(contexts * candidates).sum(dim=1, keepdim=True), contexts @ others.T], dim=1)
        return cross_entropy(scores.float(), features.new_zeros(len(scores)), reduction="sum")

    def exported(self) -> dict[str, np.ndarray]:
        state = self.state_dict()
        return {name: value.cpu().numpy() for name, value in state.items() if value.is_floating_point()}


def tag_loss(log_probs: Tensor, targets: Tensor) -> Tensor:
    """The CTC loss of each word's slots, summed. `targets` is (words, slots), padded with the blank.

    Every path passes through every word, so the loss of a whole line is this sum.
    """
    counts = (targets != BLANK).sum(dim=1)
    tagged = counts.nonzero().squeeze(1)
    untagged = -(log_probs[..., BLANK].sum(dim=1) * (counts == 0)).sum()
    if not len(tagged):
        return untagged
    slots = log_probs.index_select(0, tagged).transpose(0, 1)
    # A sure blank follows each slot, so that two equal tags are never merged.
    blanks = torch.full_like(slots, _IMPOSSIBLE)
    blanks[..., BLANK] = 0
    frames = torch.stack([slots, blanks], dim=1).flatten(0, 1)
    lengths = torch.full_like(tagged, len(frames))
    return untagged + ctc_loss(frames, targets[tagged], lengths, counts[tagged], reduction="sum")
