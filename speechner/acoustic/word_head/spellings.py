"""What the head reads of a word's spelling: fixed vectors of its subwords, and a few features that learn."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load, save

from speechner.annotation.tokens import plain
from speechner.errors import SpeechnerError
from speechner.storage.atomic import write_json
from speechner.storage.text import read_json

UNKNOWN = 0
_WORD_START = "▁"
_TABLES = ("decoder.embedding.weight", "embeddings.word_embeddings.weight")
_MAX_SUBWORDS, _MAX_FEATURES, _WIDTH = 32_000, 30_000, 256
_MIN_FEATURE_COUNT = 3
# The vectors are stored in 8 bits, with this many steps to a standard deviation.
_STEPS = 24
_NAMES, _VECTORS = "spellings.json", "subwords.safetensors"


def features_of(word: str) -> tuple[str, ...]:
    """The word itself comes first. Its shape keeps the number of digits, which tells a year from a day."""
    text = plain(word)
    shape = "".join("9" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in text)
    shape = re.sub(r"(9{6})9+", r"\1", re.sub(r"(x)x+|(XX)X+", r"\1\2", shape))[:8]
    lower = text.lower()
    return f"={lower}", f"^{lower[:4]}", f"${lower[-3:]}", f"#{shape}"


class Spellings:
    """`vectors` has a row for each of the `subwords`. `features` are numbered from 1, after `UNKNOWN`."""

    def __init__(self, subwords: Sequence[str], vectors: np.ndarray, features: Sequence[str]) -> None:
        self.subwords, self.vectors, self.features = subwords, vectors, features
        self._rows = {subword: row for row, subword in enumerate(subwords)}
        self._longest = max(map(len, subwords), default=0)
        self._numbers = {feature: number for number, feature in enumerate(features, 1)}

    @classmethod
    def for_words(cls, counts: Mapping[str, int], source: Path) -> Spellings:
        """For a training set with these words, from the input embeddings of the model in `source`."""
        from tokenizers import Tokenizer

        table = _embeddings_in(source)
        tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        features: Counter[str] = Counter()
        used: Counter[int] = Counter()
        for word, count in counts.items():
            features.update(dict.fromkeys(features_of(word), count))
            used.update(tokenizer.encode(plain(word), add_special_tokens=False).ids)
        # A small vocabulary is kept whole, for the words that training lacks.
        size = tokenizer.get_vocab_size()
        rows = list(range(size)) if size <= _MAX_SUBWORDS else [n for n, _ in used.most_common(_MAX_SUBWORDS)]
        rows = [row for row in rows if row < len(table)]
        frequent = (
            name for name, count in features.most_common(_MAX_FEATURES) if count >= _MIN_FEATURE_COUNT
        )
        subwords = [tokenizer.id_to_token(row) or "" for row in rows]
        return cls(subwords, _reduced(table[rows]), list(frequent))

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def read(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each word, its fixed vector and the numbers of its features."""
        vectors = np.zeros((len(words), self.width), np.float32)
        for vector, word in zip(vectors, words, strict=True):
            # A long subword says more of its word than an ending does.
            for subword in self._subwords_of(word):
                vector += np.float32(len(subword)) * self.vectors[self._rows[subword]]
        vectors /= np.sqrt(np.square(vectors).mean(axis=1, keepdims=True)) + 1e-6
        numbers = [[self._numbers.get(name, UNKNOWN) for name in features_of(word)] for word in words]
        return vectors, np.array(numbers, np.int64).reshape(len(words), len(features_of("")))

    def _subwords_of(self, word: str) -> list[str]:
        """The longest subword at each place. A character that starts none is skipped."""
        text, found, first = _WORD_START + plain(word), [], 0
        while first < len(text):
            stops = range(min(len(text), first + self._longest), first, -1)
            subword = next((text[first:stop] for stop in stops if text[first:stop] in self._rows), "")
            found += [subword] if subword else []
            first += len(subword) or 1
        return found

    def save(self, folder: Path) -> None:
        write_json(
            folder / _NAMES, {"subwords": " ".join(self.subwords), "features": " ".join(self.features)}
        )
        (folder / _VECTORS).write_bytes(save({"vectors": self.vectors}))

    @classmethod
    def load(cls, folder: Path) -> Spellings:
        names: dict[str, str] = read_json(folder / _NAMES)
        subwords, features = (names[key].split(" ") if names[key] else [] for key in ("subwords", "features"))
        vectors = load((folder / _VECTORS).read_bytes())["vectors"]
        if len(vectors) != len(subwords):
            raise ValueError(f"{_VECTORS} does not match {_NAMES}")
        return cls(subwords, vectors, features)


def _embeddings_in(source: Path) -> np.ndarray:
    path = source / "model.safetensors"
    if path.is_file() and (source / "tokenizer.json").is_file():
        with safe_open(path, "numpy") as file:
            for name in file.keys():  # noqa: SIM118
                if name.endswith(_TABLES):
                    return file.get_tensor(name)
    raise SpeechnerError(f"encoder.embeddings: {source} is not a Parakeet, an XLM-R or a CamemBERT")


def _reduced(table: np.ndarray) -> np.ndarray:
    """The principal components of the rows' directions, with their sizes partly evened out."""
    rows = table.astype(np.float32)
    rows -= rows.mean(axis=0)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
    variances, axes = (part[..., ::-1][..., :_WIDTH] for part in np.linalg.eigh(rows.T @ rows))
    reduced = rows @ (axes / (variances.clip(min=0) + 1e-6) ** 0.25)
    return np.ascontiguousarray((_STEPS * reduced / reduced.std()).round().clip(-127, 127), np.int8)
