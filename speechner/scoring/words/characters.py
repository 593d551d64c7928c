"""Character errors: the edit distance between the two texts, with one space between words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from speechner.scoring.words.alignment import Alignment
from speechner.scoring.words.sclite import CORRECT

# In steps of the word alignment. A longer utterance is cut there, at a correct word if one comes soon.
_PIECE = 500


def character_count(alignment: Alignment) -> int:
    return len(" ".join(alignment.reference))


def character_errors(alignment: Alignment) -> int:
    cuts = [(0, 0), *_cuts(alignment), (len(alignment.reference), len(alignment.hypothesis))]
    errors = 0
    for start, stop in pairwise(cuts):
        sides = zip((alignment.reference, alignment.hypothesis), start, stop, strict=True)
        # The space before a piece belongs to it.
        texts = (" " * (0 < first < end) + " ".join(words[first:end]) for words, first, end in sides)
        errors += edit_distance(*texts)
    return errors


def _cuts(alignment: Alignment) -> Iterator[tuple[int, int]]:
    length = 0
    for step, ref_index, hyp_index in alignment.walk():
        if length >= (_PIECE if step == CORRECT else 2 * _PIECE):
            yield ref_index, hyp_index
            length = 0
        length += 1


def edit_distance(one: Sequence[str], other: Sequence[str]) -> int:
    """Myers' bit-parallel recurrence: `rises` and `falls` mark where a column goes up or down by one."""
    if one == other:
        return 0
    # Python's loop is the slow part, so it runs over the shorter text.
    shorter, longer = sorted((one, other), key=len)
    masks: dict[str, int] = {}
    for index, character in enumerate(longer):
        masks[character] = masks.get(character, 0) | 1 << index
    full = (1 << len(longer)) - 1
    rises, falls = full, 0
    for character in shorter:
        matches = masks.get(character, 0) | falls
        level = ((matches & rises) + rises) ^ rises | matches
        gains = (falls | (level | rises) ^ full) << 1 | 1
        falls = gains & level & full
        rises = ((rises & level) << 1 | (gains | level) ^ full) & full
    return len(shorter) + rises.bit_count() - falls.bit_count()
