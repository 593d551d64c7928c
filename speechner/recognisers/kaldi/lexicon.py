"""Pronunciations: from a corpus's own lexicon, or else from espeak-ng."""

import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from speechner.errors import SpeechnerError
from speechner.languages.table import language_of
from speechner.storage.text import numbered_lines, read_text

Pronunciation = tuple[str, ...]
Lexicon = Mapping[str, Sequence[Pronunciation]]

# A corpus folder may hold the lexicon of another corpus, or a spelling dictionary with the same extension.
_MIN_COVERAGE = 0.8
_LEXICON_NAME = re.compile(r"[^.].*\.dict?|lexiconp?\.txt", re.IGNORECASE)
_VARIANT = re.compile(r"\(\d+\)$")
_PROBABILITY = re.compile(r"[01]?\.\d+")
# Stress, the mark of a weak vowel, and the name of a language that a word is borrowed from.
_NOT_A_PHONE = re.compile(r"[ˈˌ-]|\([\w-]+\)")
# Said alone, `l'` is the name of a letter. This syllable has two phones.
_AFTER_ELISION = "il"


def read_lexicon(path: Path) -> Lexicon:
    """A word and its phones on each line, as in CMUdict or Kaldi. Words are put in lower case."""
    lexicon: dict[str, list[Pronunciation]] = {}
    for number, line in numbered_lines(read_text(path)):
        if line.startswith((";;;", "#")):
            continue
        word, *phones = line.partition(" #")[0].split()
        if phones and _PROBABILITY.fullmatch(phones[0]):
            del phones[0]
        if not phones:
            raise SpeechnerError(f"{path}, line {number}: expected a word, then its phones")
        lexicon.setdefault(_VARIANT.sub("", word).lower(), []).append(tuple(phones))
    return {word: list(dict.fromkeys(variants)) for word, variants in lexicon.items()}


def coverage(lexicon: Lexicon, counts: Counter[str]) -> float:
    """The share of the running words that it can say."""
    return sum(count for word, count in counts.items() if word in lexicon) / max(1, counts.total())


def find_lexicon(corpus: Path, counts: Counter[str]) -> Path | None:
    """The corpus's `*.dic`, `*.dict` or `lexicon.txt` that says most of its words, if one says enough."""
    shares = {}
    for path in sorted(path for path in corpus.rglob("*") if _LEXICON_NAME.fullmatch(path.name)):
        try:
            shares[path] = coverage(read_lexicon(path), counts)
        except SpeechnerError:
            continue
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] >= _MIN_COVERAGE else None


def espeak_lexicon(words: Iterable[str], language: str | None) -> Lexicon:
    """Each word as it is said alone and before a vowel, which gives French its liaisons.

    A word in which espeak-ng finds nothing to say is left out.
    """
    words = list(words)
    elided = [word for word in words if word.endswith("'")]
    whole = [word for word in words if not word.endswith("'")]
    prompts = [*(word + _AFTER_ELISION for word in elided), *whole, *(f"{word} a" for word in whole)]
    said = dict(zip(prompts, _phonemised(prompts, language_of(language).code), strict=True))
    variants = {word: [_phones(said[word + _AFTER_ELISION])[:-2]] for word in elided}
    for word in whole:
        variants[word] = [_phones(said[word]), _phones(said[f"{word} a"].rpartition(" ")[0])]
    return {word: found for word in words if (found := list(dict.fromkeys(filter(None, variants[word]))))}


def _phones(line: str) -> Pronunciation:
    return tuple(_NOT_A_PHONE.sub("", line).replace("_", " ").split())


def _phonemised(prompts: Sequence[str], voice: str) -> list[str]:
    if not prompts:
        return []
    if not (program := shutil.which("espeak-ng")):
        raise SpeechnerError(
            "the corpus has no lexicon, and espeak-ng is not on the PATH: install it, as with "
            "`apt-get install espeak-ng`, or give kaldi.lexicon"
        )
    run = subprocess.run(
        [program, "-q", "-b", "1", "--ipa", "--sep=_", "-v", voice],
        input="".join(f"{prompt}\n" for prompt in prompts).encode(),
        capture_output=True,
    )
    if run.returncode:
        reason = run.stderr.decode(errors="replace").strip()
        raise SpeechnerError(f"espeak-ng cannot say the language {voice!r} ({reason}): give kaldi.lexicon")
    lines = [line.strip() for line in run.stdout.decode(errors="replace").splitlines()]
    if len(lines) == len(prompts):
        return lines
    if len(prompts) == 1:
        return [" ".join(lines).strip()]
    # It writes a line for each clause, and has seen two clauses in some word.
    half = len(prompts) // 2
    return _phonemised(prompts[:half], voice) + _phonemised(prompts[half:], voice)
