"""The shipped tagger labels plain text. Its labels are kept as it goes, so a stopped run loses little."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import gelu, layer_norm, linear, scaled_dot_product_attention

from speechner.annotation.offsets import Range
from speechner.annotation.transcript import Transcript
from speechner.experiments.french.standoff import read_standoff, with_labels, write_standoff
from speechner.progress import progress_bar
from speechner.storage.digests import digest_of, digest_of_files
from speechner.storage.pretrained import fetch
from speechner.tagging.kinds import SHIPPED_TAGGER
from speechner.tagging.transformer.encoder_conversion import MergedEncoder
from speechner.tagging.transformer.heads import Heads
from speechner.tagging.transformer.subwords import SubwordReader
from speechner.tagging.transformer.tag_sets import TagSet
from speechner.tagging.transformer.tagger import TransformerTagger, predict
from speechner.training.device import choose_device, choose_precision

log = logging.getLogger(__name__)

_SENTENCES_AT_ONCE = 2000
_LINEAR_PARTS = ("attention.self", "attention.output", "intermediate", "output")


def tagger_state() -> str:
    return digest_of_files(SHIPPED_TAGGER / "weights.safetensors")


def labelled(sentences: Mapping[str, Transcript], cache: Path, device: str) -> dict[str, Transcript]:
    """The sentences, which are given by their stand-off keys, with the shipped tagger's trees."""
    folder = cache / tagger_state()
    known: dict[str, list[Range]] = {}
    for path in sorted(folder.glob("*.txt")):
        known |= read_standoff(path)
    found = {key: with_labels(sentence, known[key]) for key, sentence in sentences.items() if key in known}
    if missing := [key for key in sentences if key not in known]:
        log.info("labelling %d sentences", len(missing))
        tag = _bulk_tagger(device)
        with progress_bar("labelling", len(missing)) as advance:
            for first in range(0, len(missing), _SENTENCES_AT_ONCE):
                keys = missing[first : first + _SENTENCES_AT_ONCE]
                trees = dict(zip(keys, tag([sentences[key] for key in keys]), strict=True))
                write_standoff(folder / f"{digest_of(keys)}.txt", trees)
                found |= trees
                advance(len(keys))
    return {key: found[key] for key in sentences}


def _bulk_tagger(device: str) -> Callable[[Sequence[Transcript]], list[Transcript]]:
    """On a CPU that computes in bfloat16, batches in torch are over twice as fast as the int8 form."""
    tagger, chosen = TransformerTagger.load(SHIPPED_TAGGER, device), choose_device(device)
    if chosen.type != "cpu" or choose_precision("auto", chosen) != torch.bfloat16:
        return tagger.tag
    description = tagger.description
    source = fetch(description["encoder"])
    heads = Heads([TagSet(tags, description["labels"]) for tags in description["tags"]], tagger.weights)
    encoder = _BatchedEncoder(MergedEncoder(source, tagger.weights))
    return partial(predict, reader=SubwordReader(source), encode=encoder, heads=heads)


class _BatchedEncoder:
    """The merged encoder, in bfloat16."""

    def __init__(self, merged: MergedEncoder) -> None:
        def halved(arrays: Sequence[np.ndarray]) -> list[torch.Tensor]:
            return [torch.from_numpy(array).bfloat16() for array in arrays]

        self._config = merged.config
        self._embeddings, self._positions = map(torch.from_numpy, (merged.embeddings(), merged.positions()))
        self._first_norm = halved(merged.norm())
        self._layers = [
            [halved(merged.linear(rank, part)) for part in _LINEAR_PARTS]
            + [halved(merged.norm(rank, part)) for part in _LINEAR_PARTS[1::2]]
            for rank in range(self._config["num_hidden_layers"])
        ]

    def _normalised(self, states: torch.Tensor, weights: Sequence[torch.Tensor]) -> torch.Tensor:
        gain, bias = weights
        return layer_norm(states, gain.shape, gain, bias, self._config["layer_norm_eps"])

    @torch.inference_mode()
    def __call__(self, rows: list[list[int]]) -> np.ndarray:
        padding, heads = self._config["pad_token_id"], self._config["num_attention_heads"]
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, padding)
        mask = (ids != padding)[:, None, None]
        states = (self._embeddings[ids] + self._positions[: ids.shape[1]]).bfloat16()
        states = self._normalised(states, self._first_norm)
        for stacked, attended, widened, narrowed, middle_norm, last_norm in self._layers:
            queries, keys, values = (
                linear(states, *stacked).view(*ids.shape, 3, heads, -1).permute(2, 0, 3, 1, 4)
            )
            mixed = scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).flatten(2)
            states = self._normalised(states + linear(mixed, *attended), middle_norm)
            states = self._normalised(states + linear(gelu(linear(states, *widened)), *narrowed), last_norm)
        return states.float().numpy()
