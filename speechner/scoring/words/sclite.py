"""sclite's alignment: insertions and deletions cost 3, substitutions 4.

That is the same as scoring 3 for a match and 1 for a substitution, which is the longest common subsequence
once each word `w` is written `$ w w` (Tiskin's blow-up). So a row of the table is one integer, computed with
the bit-parallel recurrence of Crochemore et al.: a cell's score counts the zero bits below its column.
"""

from collections.abc import Sequence

CORRECT, SUBSTITUTION, DELETION, INSERTION = "CSDI"
_BITS = 3


class Table:
    """The best score of every two prefixes. It takes three bits a cell."""

    def __init__(self, reference: Sequence[str], hypothesis: Sequence[str]) -> None:
        self._reference, self._hypothesis = reference, hypothesis
        # Reading a cell costs the width of a row, so rows run along the shorter side.
        self._swapped = len(hypothesis) > len(reference)
        down, across = (hypothesis, reference) if self._swapped else (reference, hypothesis)
        masks: dict[str, int] = {}
        for column, word in enumerate(across):
            masks[word] = masks.get(word, 0) | 0b110 << _BITS * column
        row = full = (1 << _BITS * len(across)) - 1
        separators = full // 0b111
        self._rows = [row]
        for word in down:
            mask = masks.get(word)
            for symbol in (separators, mask, mask) if mask else (separators,):
                matches = row & symbol
                row = (row + matches) | (row - matches)
            row &= full
            self._rows.append(row)

    def earnings(self, ours: int, theirs: int) -> int:
        """The score of the first `ours` reference words and the first `theirs` hypothesis words."""
        row, column = (theirs, ours) if self._swapped else (ours, theirs)
        return _BITS * column - (self._rows[row] & (1 << _BITS * column) - 1).bit_count()

    def steps(self, ours: int, theirs: int) -> str:
        """The alignment of those two prefixes. From the end, sclite prefers a diagonal, then an insertion."""
        steps = []
        score = self.earnings(ours, theirs)
        while ours and theirs:
            if self._reference[ours - 1] == self._hypothesis[theirs - 1]:
                step, score = CORRECT, score - 3
            elif self.earnings(ours - 1, theirs - 1) == score - 1:
                step, score = SUBSTITUTION, score - 1
            else:
                step = INSERTION if self.earnings(ours, theirs - 1) == score else DELETION
            steps.append(step)
            ours -= step != INSERTION
            theirs -= step != DELETION
        return DELETION * ours + INSERTION * theirs + "".join(reversed(steps))
