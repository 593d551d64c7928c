"""An n-gram model loaded by kenlm."""

import gzip
import shutil
import zlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from speechner.annotation import quaero
from speechner.errors import SpeechnerError, require
from speechner.lm.vocabulary import GZIP_MAGIC
from speechner.lm.words import CLOSE_WORD, open_word, ordinary_words


class NgramModel:
    """Loads an ARPA file, gzipped or not, or a KenLM binary. `kenlm` is the `kenlm.Model`."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.kenlm = _load(self.path)
        self.order: int = self.kenlm.order

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        # kenlm would pickle the path that it read, which is temporary for a gzipped file.
        return type(self), (self.path.absolute(),)

    def __contains__(self, word: str) -> bool:
        return word in self.kenlm

    def perplexity(self, sentences: Iterable[Sequence[str]]) -> float:
        """Per word, tag and sentence end. Unknown words count, with the probability of `<unk>`."""
        text = _non_empty(sentences)
        log_probability = sum(
            score for sentence in text for score, _, _ in self.kenlm.full_scores(" ".join(sentence))
        )
        return 10 ** (-log_probability / sum(len(sentence) + 1 for sentence in text))

    def oov_rate(self, sentences: Iterable[Sequence[str]]) -> float:
        """The share of words and tags that the model does not know, in per cent."""
        unknown = [word not in self for sentence in _non_empty(sentences) for word in sentence]
        return 100 * sum(unknown) / len(unknown)

    def check_tags(self, labels: Collection[str]) -> None:
        """Refuse a model made for other tags than the acoustic model's `labels`."""
        wanted = {*map(open_word, labels), CLOSE_WORD} if labels else set()
        # A binary file cannot list its words, so it is asked about the tags that we know of.
        others = {*map(open_word, quaero.LABELS), CLOSE_WORD} - wanted
        faults = {
            "it lacks": [word for word in wanted if word not in self],
            "the acoustic model lacks": [word for word in others if word in self],
        }
        if found := [f"{fault} {' '.join(sorted(words))}" for fault, words in faults.items() if words]:
            raise SpeechnerError(
                f"{self.path} was made for other tags than the acoustic model's: {'; '.join(found)}. "
                "Estimate it at the same --level, on text that includes the training manifest"
            )


def _non_empty(sentences: Iterable[Sequence[str]]) -> list[list[str]]:
    text = list(filter(None, map(ordinary_words, sentences)))
    if not text:
        raise SpeechnerError("there is no text to evaluate the language model on")
    return text


def _load(path: Path) -> Any:
    kenlm = require("kenlm", "lm")
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    try:
        with path.open("rb") as file:
            compressed = file.read(2) == GZIP_MAGIC
    except OSError as error:
        raise SpeechnerError(f"{path}: {error.strerror}") from error
    try:
        if not compressed:
            return kenlm.Model(str(path), config)
        # kenlm reads gzip only if zlib's headers were there when pip built it.
        with TemporaryDirectory(prefix="speechner-lm-") as folder:
            expanded = Path(folder) / "model"
            with gzip.open(path) as source, expanded.open("wb") as target:
                shutil.copyfileobj(source, target)
            return kenlm.Model(str(expanded), config)
    except (OSError, EOFError, ValueError, MemoryError, zlib.error) as error:
        raise SpeechnerError(f"{path} is not a usable ARPA or KenLM binary file{_cause(error)}") from error


def _cause(error: Exception) -> str:
    """kenlm's explanation, without the C++ function that raised it."""
    if isinstance(error, UnicodeError):
        return ""
    cause = str(error.__cause__ or error)
    _, threw, explanation = cause.partition(" threw ")
    if threw:
        cause = explanation.partition(".\n")[2] or explanation
    one_line = "".join(filter(str.isprintable, " ".join(cause.split())))
    return f" ({one_line[:200]})"
