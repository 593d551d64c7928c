"""An encoder's tokeniser, loaded whole or from an index of its vocabulary.

Loading XLM-R's 250,000 subwords takes a second and 250 MB. A unigram model only ever chooses among the
subwords that occur in its text, so the index looks those up on disk, and the result is the same.
"""

import json
import re
import shutil
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from speechner.errors import SpeechnerError

_WHOLE = "tokenizer.json"
# The tokeniser with only its special subwords and its rarest one, whose score sets that of an unknown one.
_CORE = "tokenizer-core.json"
_SPELLINGS, _ENTRIES = "subword-spellings.npy", "subword-entries.npy"
_ENTRY = np.dtype([("id", "<i4"), ("score", "<f8")])

# The subwords' numbers, and the start and end of each in the text.
Subwords = tuple[list[int], list[tuple[int, int]]]


class Tokeniser(Protocol):
    def special_id(self, token: str) -> int | None: ...

    def encode(self, text: str) -> Subwords: ...


def open_tokeniser(folder: Path, isolated: str) -> Tokeniser:
    """No subword crosses the edge of a match of the regular expression `isolated`."""
    if (folder / _CORE).is_file():
        return _IndexedTokeniser(folder, isolated)
    if not (folder / _WHOLE).is_file():
        raise SpeechnerError(f"{folder} has no {_WHOLE}")
    return _WholeTokeniser((folder / _WHOLE).read_text(encoding="utf-8"), isolated)


def store_tokeniser(source: Path, target: Path) -> None:
    """Put the tokeniser of the folder `source` in `target`: as an index if it is a unigram model."""
    whole = json.loads((source / _WHOLE).read_bytes())
    model = whole["model"]
    vocabulary, added = model["vocab"], whole["added_tokens"]
    is_unigram = isinstance(vocabulary, list) and model["unk_id"] is not None
    if not is_unigram or model.get("byte_fallback") or any(item["id"] >= len(vocabulary) for item in added):
        shutil.copyfile(source / _WHOLE, target / _WHOLE)
        return
    rarest = min(range(len(vocabulary)), key=lambda number: vocabulary[number][1])
    core = sorted({*(item["id"] for item in added), model["unk_id"], rarest})
    indexed = {text.encode(): (number, score) for number, (text, score) in enumerate(vocabulary)}
    spellings = sorted(text for text, (number, _) in indexed.items() if number not in core)
    np.save(target / _SPELLINGS, np.array(spellings))
    np.save(target / _ENTRIES, np.array([indexed[text] for text in spellings], _ENTRY))
    whole["added_tokens"] = [item | {"id": core.index(item["id"])} for item in added]
    model |= {"type": "Unigram", "vocab": [vocabulary[number] for number in core]}
    model["unk_id"] = core.index(model["unk_id"])
    described = {"tokeniser": whole, "ids": core, "longest": max(len(text) for text, _ in vocabulary)}
    (target / _CORE).write_text(json.dumps(described), encoding="utf-8")


class _WholeTokeniser:
    def __init__(self, description: str, isolated: str) -> None:
        from tokenizers import Regex, Tokenizer, pre_tokenizers

        self.tokenizer = Tokenizer.from_str(description)
        apart = pre_tokenizers.Split(Regex(isolated), "isolated")
        own = self.tokenizer.pre_tokenizer
        self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence([own, apart]) if own else apart

    def special_id(self, token: str) -> int | None:
        return self.tokenizer.token_to_id(token)

    def encode(self, text: str) -> Subwords:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        return encoding.ids, encoding.offsets


class _IndexedTokeniser:
    def __init__(self, folder: Path, isolated: str) -> None:
        described = json.loads((folder / _CORE).read_bytes())
        self._ids, self._longest = described["ids"], described["longest"]
        self._model: dict[str, Any] = described["tokeniser"]["model"]
        self._core = _WholeTokeniser(json.dumps(described["tokeniser"]), isolated).tokenizer
        self._added = list(self._core.get_added_tokens_decoder().values())
        self._spellings, self._entries = (
            np.load(folder / name, mmap_mode="r") for name in (_SPELLINGS, _ENTRIES)
        )

    def special_id(self, token: str) -> int | None:
        rank = self._core.token_to_id(token)
        return None if rank is None else self._ids[rank]

    def encode(self, text: str) -> Subwords:
        from tokenizers import Tokenizer, models

        rows = self._rows_in(text)
        spellings, entries = self._spellings[rows].tolist(), self._entries[rows]
        vocabulary = [*map(tuple, self._model["vocab"])]
        vocabulary += zip(map(bytes.decode, spellings), entries["score"].tolist(), strict=True)
        tokenizer = Tokenizer(models.Unigram(vocabulary, self._model["unk_id"], False))
        tokenizer.normalizer, tokenizer.pre_tokenizer = self._core.normalizer, self._core.pre_tokenizer
        tokenizer.add_tokens(self._added)
        encoding = tokenizer.encode(text, add_special_tokens=False)
        ids = [*self._ids, *entries["id"].tolist()]
        return [ids[rank] for rank in encoding.ids], encoding.offsets

    def _rows_in(self, text: str) -> np.ndarray:
        """The rows of the index whose subwords occur in the text, as the model will be given it."""
        normaliser = self._core.normalizer
        words: set[str] = set()
        for part in re.split("|".join(re.escape(token.content) for token in self._added) or "$", text):
            normalised = normaliser.normalize_str(part) if normaliser else part
            words.update(word for word, _ in self._core.pre_tokenizer.pre_tokenize_str(normalised))
        substrings = {
            word[first:stop].encode()
            for word in words
            for first in range(len(word))
            for stop in range(first + 1, min(len(word), first + self._longest) + 1)
        }
        wanted = np.array(list(substrings), self._spellings.dtype)
        rows = np.searchsorted(self._spellings, wanted).clip(max=len(self._spellings) - 1)
        return np.unique(rows[self._spellings[rows] == wanted])
