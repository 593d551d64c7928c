"""How a tree becomes the words of a language model: `à <loc.adm.town> brest </>`."""

from collections.abc import Iterable
from functools import lru_cache

from speechner.annotation.events import Open, to_events
from speechner.annotation.transcript import Transcript, Word

UNKNOWN_WORD, START_WORD, END_WORD = "<unk>", "<s>", "</s>"
# kenlm reads `<UNK>` as `<unk>`.
RESERVED_WORDS = frozenset({UNKNOWN_WORD, "<UNK>", START_WORD, END_WORD})
CLOSE_WORD = "</>"


@lru_cache(2**12)
def open_word(label: str) -> str:
    """`<label>`, or `<s:tag>` for a label that would make a reserved word."""
    word = f"<{'_'.join(label.split())}>"
    return f"<{label}:tag>" if word in RESERVED_WORDS or word == CLOSE_WORD else word


def lm_words(transcript: Transcript) -> list[str]:
    return [
        event.text
        if isinstance(event, Word)
        else open_word(event.label)
        if isinstance(event, Open)
        else CLOSE_WORD
        for event in to_events(transcript)
    ]


def ordinary_words(sentence: Iterable[str]) -> list[str]:
    """The words, split where KenLM would split them, and without those that it reserves."""
    return [word for word in " ".join(sentence).replace("\0", " ").split() if word not in RESERVED_WORDS]
