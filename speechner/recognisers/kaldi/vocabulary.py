"""The numbered words of a lexicon, and the transducer from their phones to them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from speechner.recognisers.kaldi.lexicon import Lexicon
from speechner.recognisers.kaldi.phones import SILENCE, UNKNOWN_SPEECH, Phones

EPSILON, BACKOFF = "<eps>", "#0"
# The first word is number 5. Number 4 is the unknown word, which has no name so that no search writes it.
_MARKERS = (EPSILON, BACKOFF, "<s>", "</s>")
BACKOFF_NUMBER, START_NUMBER, END_NUMBER, _UNKNOWN_NUMBER = 1, 2, 3, 4
_HALF = math.log(2)
_START, _BETWEEN_WORDS, _PAUSE = range(3)


class Vocabulary:
    def __init__(self, lexicon: Lexicon, phones: Phones) -> None:
        self.phones = phones
        self.numbers: dict[str, int] = {}
        self._entries: list[tuple[int, tuple[int, ...]]] = [(_UNKNOWN_NUMBER, (UNKNOWN_SPEECH,))]
        for word, variants in lexicon.items():
            said = list(dict.fromkeys(filter(None, map(phones.numbered, variants))))
            if said and word not in _MARKERS:
                self.numbers[word] = number = _UNKNOWN_NUMBER + 1 + len(self.numbers)
                self._entries += [(number, variant) for variant in said]
        self._homophones = Counter(said for _, said in self._entries)

    def numbered(self, words: Sequence[str]) -> list[int]:
        return [self.numbers.get(word, _UNKNOWN_NUMBER) for word in words]

    def symbols(self) -> dict[str, int]:
        return {marker: number for number, marker in enumerate(_MARKERS)} | self.numbers

    def disambiguators(self) -> range:
        """Numbers after the phones': one for the grammar's back-off, then one for each homophone."""
        return range(self.phones.last + 1, self.phones.last + 2 + max(self._homophones.values()))

    def transducer(self, *, determinisable: bool = False) -> Iterator[str]:
        """In OpenFst's text form, with an optional pause around each word.

        Phones know their place in a word, so no word begins another, and only homophones need telling apart.
        """
        yield f"{_START} {_BETWEEN_WORDS} 0 0 {_HALF}"
        yield f"{_START} {_PAUSE} 0 0 {_HALF}"
        yield f"{_PAUSE} {_BETWEEN_WORDS} {SILENCE} 0"
        backoff, free_state = self.disambiguators()[0], _PAUSE + 1
        seen: Counter[tuple[int, ...]] = Counter()
        for word, said in self._entries:
            seen[said] += 1
            shared = determinisable and self._homophones[said] > 1
            *first, last = (*said, backoff + seen[said]) if shared else said
            state, output = _BETWEEN_WORDS, word
            for phone in first:
                yield f"{state} {free_state} {phone} {output}"
                state, output, free_state = free_state, 0, free_state + 1
            yield from (f"{state} {end} {last} {output} {_HALF}" for end in (_BETWEEN_WORDS, _PAUSE))
        if determinisable:
            yield f"{_BETWEEN_WORDS} {_BETWEEN_WORDS} {backoff} {BACKOFF_NUMBER}"
        yield str(_BETWEEN_WORDS)
