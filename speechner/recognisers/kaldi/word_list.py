"""Which words the recogniser knows, and where their pronunciations come from."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import dropwhile, islice, takewhile
from pathlib import Path

from speechner.lm.words import RESERVED_WORDS
from speechner.recognisers.kaldi.lexicon import Lexicon, coverage, espeak_lexicon, find_lexicon, read_lexicon
from speechner.recognisers.kaldi.workspace import Workspace
from speechner.storage.atomic import write_json
from speechner.storage.digests import digest_of
from speechner.storage.text import read_json

log = logging.getLogger(__name__)

_WORDS_AT_ONCE = 2000


def commonest_words(counts: Counter[str], arpa: Path, limit: int) -> list[str]:
    """The model's words that are commonest in the transcripts, then those that it finds likeliest."""
    with arpa.open(encoding="utf-8") as file:
        entries = islice(dropwhile(lambda line: line.strip() != "\\1-grams:", file), 1, None)
        unigrams = filter(None, map(str.split, takewhile(lambda line: not line.startswith("\\"), entries)))
        scores = {fields[1]: float(fields[0]) for fields in unigrams if fields[1] not in RESERVED_WORDS}
    return sorted(scores, key=lambda word: (-counts[word], -scores[word], word))[:limit]


def pronouncer(
    root: Workspace, counts: Counter[str], lexicon: Path | None, corpus: Path | None, language: str
) -> Callable[[Sequence[str]], Lexicon]:
    """A function that gives the pronunciations of those words that it can say."""
    path = lexicon or (find_lexicon(corpus, counts) if corpus else None)
    log.info("chain recogniser: the pronunciations come from %s", path or "espeak-ng")
    if path is None:
        return partial(_from_espeak, root.then("espeak", language), language)
    known = read_lexicon(path)
    if missing := [word for word, _ in counts.most_common() if word not in known]:
        log.warning(
            "%s lacks %d words of the transcripts (%.1f%% of what is said), such as %s",
            path,
            len(missing),
            100 * (1 - coverage(known, counts)),
            ", ".join(missing[:5]),
        )
    return lambda words: {word: known[word] for word in words if word in known}


def _from_espeak(folder: Workspace, language: str, words: Sequence[str]) -> Lexicon:
    """A large vocabulary takes minutes, so each part is kept for a run that resumes."""

    def said(part: Sequence[str]) -> Lexicon:
        if not (path := folder / f"{digest_of(part)}.json").exists():
            write_json(path, espeak_lexicon(part, language))
        return {word: list(map(tuple, variants)) for word, variants in read_json(path).items()}

    parts = (words[first : first + _WORDS_AT_ONCE] for first in range(0, len(words), _WORDS_AT_ONCE))
    return {word: variants for lexicon in folder.map(said, parts) for word, variants in lexicon.items()}
