"""The trained head, which runs without torch. `network` holds the same layers as torch trains them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from speechner.acoustic.settings import EncoderSettings, NetworkSettings
from speechner.acoustic.word_head.spellings import Spellings
from speechner.acoustic.word_head.steps import Steps
from speechner.annotation.transcript import Word
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import Units
from speechner.decoding.word_frames import word_posteriors
from speechner.storage.model_folder import reading_model, writing_model

KIND = "word-head"
# The frames before a word, for opening tags, and again after it, for closing ones.
SLOTS = 4
NORM_EPSILON = 1e-5
# How far a word's fit with its context may overrule the transducer, which knows far more of the language.
_CONTEXT_WEIGHT = 0.3
_WEIGHTS = "weights.safetensors"


class WordHead:
    """`encoder` names the transducer, and `weights` are named as in `WordNetwork`."""

    def __init__(
        self,
        labels: Sequence[str],
        spellings: Spellings,
        encoder: EncoderSettings,
        architecture: NetworkSettings,
        weights: Mapping[str, np.ndarray],
    ) -> None:
        self.units, self.spellings = Units((), tuple(labels)), spellings
        self.encoder, self.architecture = encoder, architecture
        self.weights = {name: value.astype(np.float32) for name, value in weights.items()}

    def condensed(self, sounds: np.ndarray) -> np.ndarray:
        """The head's first layer. It can run as words are heard, so that little is kept of each."""
        # A matrix product would wake BLAS's threads, which then spin while the encoder works.
        return np.einsum("ws,cs->wc", sounds.astype(np.float32), self.weights["condenser.weight"])

    def with_condensed(self, steps: Steps) -> Steps:
        return steps if steps.sounds is None else replace(steps, sounds=self.condensed(steps.sounds))

    def posteriors(self, steps: Steps, language: str | None) -> Posteriors:
        """The frames of a stretch whose sounds are `condensed`. The language says how words are spoken."""
        labels = self.units.labels
        if not steps.words:
            return word_posteriors([], np.zeros((0, 0, 0)), np.zeros((0, 0, 0)), labels, language)
        hidden = self._embedded([word.text for word in steps.words])
        if steps.sounds is not None:
            hidden += self._linear("sound", steps.sounds.astype(np.float32))
        for layer in range(self.architecture.layers):
            inputs = self._normalised(f"recurrent.{layer}.norm", hidden)
            ahead = self._lstm(f"recurrent.{layer}.ahead", inputs)
            behind = self._lstm(f"recurrent.{layer}.behind", inputs[::-1])[::-1]
            if not layer:
                choices = self._choices(steps, ahead, behind)
            hidden = ahead + behind + (hidden if self.architecture.residual else 0)
        logits = self._linear("softmax", self._normalised("norm", hidden)).reshape(len(hidden), SLOTS, -1)
        opens, closes = _log_softmax(logits[..., :-2]), _log_softmax(logits[..., -2:])
        return word_posteriors(choices, opens, closes, labels, language)

    def _choices(self, steps: Steps, ahead: np.ndarray, behind: np.ndarray) -> list[list[tuple[Word, float]]]:
        """Each step's words with their log-probabilities. A word's context is read without the word."""
        choices = [[(word, 0.0)] for word in steps.words]
        before, after = np.pad(ahead, ((1, 0), (0, 0)))[:-1], np.pad(behind, ((0, 1), (0, 0)))[1:]
        for index, alternatives in enumerate(steps.alternatives):
            if alternatives:
                heard = steps.words[index]
                texts, odds = zip((heard.text, 0.0), *alternatives, strict=True)
                context = self._linear("context", np.concatenate([before[index], after[index]]))
                fits = self._linear("candidate", self._embedded(texts)) @ context
                scores = _log_softmax(np.array(odds) + _CONTEXT_WEIGHT * fits).tolist()
                words = (
                    replace(heard, text=text, confidence=heard.confidence and heard.confidence * share)
                    for text, share in zip(texts, np.exp(odds).tolist(), strict=True)
                )
                choices[index] = list(zip(words, scores, strict=True))
        return choices

    def _embedded(self, words: Sequence[str]) -> np.ndarray:
        vectors, features = self.spellings.read(words)
        return self._linear(
            "spelling", np.hstack([vectors, self.weights["features.weight"][features].sum(1)])
        )

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights.get(f"{name}.bias", 0)

    def _normalised(self, name: str, inputs: np.ndarray) -> np.ndarray:
        mean, variance, gain, bias = (
            self.weights[f"{name}.{part}"] for part in ("running_mean", "running_var", "weight", "bias")
        )
        return (inputs - mean) * (gain / np.sqrt(variance + NORM_EPSILON)) + bias

    def _lstm(self, name: str, inputs: np.ndarray) -> np.ndarray:
        from_input, from_state, input_bias, state_bias = (
            self.weights[f"{name}.{part}_l0"] for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        outputs = np.zeros((len(inputs), from_state.shape[1]), np.float32)
        state = cell = np.zeros(from_state.shape[1], np.float32)
        for index, given in enumerate(inputs @ from_input.T + input_bias + state_bias):
            gates = (given + from_state @ state).reshape(4, -1)
            admit, forget, _, emit = 0.5 + 0.5 * np.tanh(0.5 * gates)
            cell = forget * cell + admit * np.tanh(gates[2])
            outputs[index] = state = emit * np.tanh(cell)
        return outputs

    def save(self, folder: Path) -> None:
        """Write a model folder, with the matrices in 16 bits. It only names the transducer."""
        description = {
            "labels": self.units.labels,
            "encoder": self.encoder.model_dump(exclude_defaults=True),
            "network": self.architecture.model_dump(include={"layers", "width", "dropout", "residual"}),
        }
        with writing_model(folder, KIND, **description) as staging:
            self.spellings.save(staging)
            stored = {
                name: value.astype(np.float16) if value.ndim > 1 else value
                for name, value in self.weights.items()
            }
            (staging / _WEIGHTS).write_bytes(save(stored))

    @classmethod
    def load(cls, folder: Path) -> WordHead:
        """Open a folder that `save` wrote. Raises `SpeechnerError` if it is damaged."""
        with reading_model(folder) as description:
            head = cls(
                description["labels"],
                Spellings.load(folder),
                EncoderSettings(**description["encoder"]),
                NetworkSettings(**description["network"]),
                load((folder / _WEIGHTS).read_bytes()),
            )
            if len(head.weights["features.weight"]) != len(head.spellings.features) + 1:
                raise ValueError("its weights do not match its spellings")
            # A layer that is missing, or of another size, shows here and not in the middle of decoding.
            head.posteriors(Steps((Word("a"),)), None)
            return head


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
