"""Whisper's network on a device: encoding windows, telling their language, and decoding timed words.

This is the only module that calls faster-whisper, some of whose calls are private.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import _LANGUAGE_CODES, Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Word
from speechner.audio.reading import SAMPLE_RATE
from speechner.errors import SpeechnerError, UsageError
from speechner.storage.runtime import load_on_best_device, release_freed_memory

log = logging.getLogger(__name__)

LANGUAGE_CODES = frozenset(_LANGUAGE_CODES)

_BEAM_SIZE = 5
_BATCH_SIZES = {"cpu": 4, "cuda": 16}
# Enough for any script, and it stops a loop early in a short clip.
_MAX_TOKENS_PER_SECOND = 25
_UNSPACED_LANGUAGES = {"zh", "ja", "th", "lo", "my", "yue"}


class WhisperNetwork:
    def __init__(self, folder: Path, device: str) -> None:
        self._model = _loaded(folder, device)
        self.batch_size = _BATCH_SIZES[self._model.model.device]

    def encode(self, windows: Sequence[np.ndarray]) -> Any:
        release_freed_memory()
        extract = self._model.feature_extractor
        features = [
            extract(np.pad(samples, (0, max(0, extract.n_samples - len(samples)))))[
                :, : extract.nb_max_frames
            ]
            for samples in windows
        ]
        if self._model.model.device != "cpu":
            return self._model.encode(np.stack(features))
        # On a CPU a batch speeds up only the decoder, and multiplies the encoder's memory.
        encoded = np.concatenate([np.array(self._model.encode(each)) for each in features])
        return ctranslate2.StorageView.from_array(encoded)

    def language_probabilities(self, encoded: Any) -> list[dict[str, float]]:
        if not self._model.model.is_multilingual:
            return [{"en": 1.0}] * encoded.shape[0]
        return [
            {token.strip("<|>"): probability for token, probability in window}
            for window in self._model.model.detect_language(encoded)
        ]

    def decode(
        self, encoded: Any, lengths: Sequence[int], language: str, hints: Sequence[str] = ()
    ) -> list[list[Word]]:
        """The words of each window, timed from its start. `lengths` counts the windows' samples."""
        tokenizer = self._tokenizer(language)
        # Without timestamp tokens, Whisper skips whole sentences when the speaker keeps changing.
        prompt = self._model.get_prompt(
            tokenizer, [], without_timestamps=False, hotwords=f"{', '.join(hints)}." if hints else None
        )
        budget = len(prompt) + 20 + _MAX_TOKENS_PER_SECOND * max(lengths) // SAMPLE_RATE
        results = self._model.model.generate(
            encoded,
            [prompt] * len(lengths),
            beam_size=_BEAM_SIZE,
            # CTranslate2 generates at most half of this.
            max_length=min(self._model.max_length, 2 * budget),
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [
            []
            if _is_not_speech(result)
            else [each for each in result.sequences_ids[0] if each < tokenizer.eot]
            for result in results
        ]
        if not any(tokens):
            return [[] for _ in tokens]
        frames = [
            min(3000, max(100, length // self._model.feature_extractor.hop_length)) for length in lengths
        ]
        alignments = self._model.find_alignment(tokenizer, tokens, encoded, frames)
        return [_words(pieces, spaced=language not in _UNSPACED_LANGUAGES) for pieces in alignments]

    def hints_fit(self, hints: Sequence[str]) -> bool:
        room = self._model.max_length // 2
        return len(hints) < room and len(self._tokenizer("en").encode(f" {', '.join(hints)}.")) < room

    def _tokenizer(self, language: str) -> Tokenizer:
        tokenizer = Tokenizer(
            self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", language
        )
        if tokenizer.language is None and language != "en":
            raise UsageError(f"this Whisper model does not know the language {language}")
        return tokenizer


def _is_not_speech(result: Any) -> bool:
    """The rule and thresholds of Whisper's paper."""
    return result.no_speech_prob > 0.6 and result.scores[0] < -1.0


def _words(pieces: Sequence[dict[str, Any]], spaced: bool) -> list[Word]:
    """Pieces joined into written words with their punctuation, whose time and probability do not count."""
    words: list[Word] = []
    opening = ""
    for piece in pieces:
        text, start, end = piece["word"], float(piece["start"]), float(piece["end"])
        confidence = float(piece["probability"])
        if is_punctuation("".join(text.split())):
            if words and not opening and not re.fullmatch(r"\s+[-–—«“'(¿¡]", text):
                words[-1] = replace(words[-1], text=words[-1].text + text)
            else:
                opening += text
            continue
        text, opening = opening + text, ""
        if words and spaced and not text[0].isspace():
            last = words[-1]
            words[-1] = Word(last.text + text, last.start, end, min(confidence, last.confidence or 0.0))
        else:
            words.append(
                Word(text.lstrip(), start, end, confidence, glued=not spaced and not text[0].isspace())
            )
    return words


def _loaded(folder: Path, device: str) -> WhisperModel:
    if not (folder / "tokenizer.json").is_file():
        raise SpeechnerError(f"{folder} is incomplete: it has no tokenizer.json")

    def start(kind: str, index: int, precision: str, threads: int) -> WhisperModel:
        model = WhisperModel(
            str(folder), kind, device_index=index, compute_type=precision, cpu_threads=threads
        )
        if kind == "cuda":
            model.encode(np.zeros((model.model.n_mels, 3000), np.float32))
        return model

    return load_on_best_device("Whisper", folder, device, "int8", start)
