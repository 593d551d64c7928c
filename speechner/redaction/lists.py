"""The user's lists: the phrases that are never masked, and those that always are."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Entity, Transcript
from speechner.redaction.repeats import Names
from speechner.redaction.words import is_capitalised, parts_of

# The label of what is masked only because it is listed.
LISTED = "masked"


class Marks(NamedTuple):
    """For each word of a line, whether it is never masked, and whether it always is."""

    kept: list[bool]
    listed: list[bool]


class _Phrases:
    """Case, accents, hyphens and punctuation do not count."""

    def __init__(self, texts: Collection[str]) -> None:
        self.texts = {parts: text for text in texts if (parts := _parts(from_text(text).tokens))}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for parts in self.texts:
            self._lengths[parts[0]].add(len(parts))

    def found_in(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, bool]]:
        """The first word of each, the one after its last, and whether it takes those words whole."""
        parts = _parts(tokens) if self.texts else ()
        owners = [index for index, token in enumerate(tokens) for _ in parts_of(token)] if parts else []
        for at, part in enumerate(parts):
            for length in self._lengths.get(part, ()):
                if at + length <= len(parts) and parts[at : at + length] in self.texts:
                    first, stop = owners[at], owners[at + length - 1] + 1
                    yield first, stop, len(_parts(tokens[first:stop])) == length


def _parts(tokens: Sequence[str]) -> tuple[str, ...]:
    return tuple(part for token in tokens for part in parts_of(token))


class Lists:
    """Where two phrases overlap, the longer one decides. A phrase that is in both lists is masked."""

    def __init__(self, keep: Collection[str], also: Collection[str]) -> None:
        self._keep, self._also = _Phrases(keep), _Phrases(also)
        self.warnings = [
            f"{text!r} is in both --keep and --also, and is masked"
            for parts, text in self._also.texts.items()
            if parts in self._keep.texts
        ]
        # Each capitalised word may be said alone or be misspelled, as those of a person's name are.
        named = [from_text(" ".join(filter(is_capitalised, from_text(text).tokens))) for text in also]
        self._names = Names([(name, Entity("pers", 0, len(name.words))) for name in named if name.words])

    def marks(self, transcript: Transcript) -> Marks:
        tokens = transcript.tokens
        kept = [False] * len(tokens)
        listed = list(map(bool, self._names.found_in(transcript))) if self._also.texts else list(kept)
        # `Jean` keeps no part of `Jean-Pierre`, but masks all of it.
        found = [(first, stop, False) for first, stop, whole in self._keep.found_in(tokens) if whole]
        found += [(first, stop, True) for first, stop, _ in self._also.found_in(tokens)]
        for first, stop, is_masked in sorted(found, key=lambda match: (match[1] - match[0], match[2])):
            kept[first:stop], listed[first:stop] = (
                [mark] * (stop - first) for mark in (not is_masked, is_masked)
            )
        return Marks(kept, listed)
