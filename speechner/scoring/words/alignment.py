"""The word alignment that every metric reads: sclite's, and made piece by piece on very long lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from speechner.scoring.words.anchors import cut_points
from speechner.scoring.words.sclite import CORRECT, DELETION, INSERTION, SUBSTITUTION, Table

_MOST_CELLS = 4_000**2
# Long phrases seldom agree by chance; short ones survive a poor recogniser.
_PHRASE_LENGTHS = (12, 4)
_WINDOW = 2_000


@dataclass(frozen=True, slots=True)
class WordCounts:
    correct: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @classmethod
    def of(cls, steps: str) -> "WordCounts":
        return cls(*map(steps.count, (CORRECT, SUBSTITUTION, DELETION, INSERTION)))

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def words(self) -> int:
        """The length of the reference."""
        return self.correct + self.substitutions + self.deletions


@dataclass(frozen=True, slots=True)
class Alignment:
    """`steps` has a letter per aligned word: C (correct), S (substituted), D (deleted) or I (inserted)."""

    reference: Sequence[str]
    hypothesis: Sequence[str]
    steps: str

    @property
    def counts(self) -> WordCounts:
        return WordCounts.of(self.steps)

    def walk(self) -> Iterator[tuple[str, int, int]]:
        """Each step, with the number of reference and of hypothesis words before it."""
        ref_index = hyp_index = 0
        for step in self.steps:
            yield step, ref_index, hyp_index
            ref_index += step != INSERTION
            hyp_index += step != DELETION

    def matches(self) -> list[tuple[int, int]]:
        """The indices of each correct word on both sides."""
        return [(ref_index, hyp_index) for step, ref_index, hyp_index in self.walk() if step == CORRECT]


def align(reference: Sequence[str], hypothesis: Sequence[str]) -> Alignment:
    return Alignment(reference, hypothesis, _steps(reference, hypothesis, _PHRASE_LENGTHS))


def _steps(reference: Sequence[str], hypothesis: Sequence[str], lengths: Sequence[int]) -> str:
    if reference == hypothesis:
        return CORRECT * len(reference)
    if len(reference) * len(hypothesis) <= _MOST_CELLS:
        return Table(reference, hypothesis).steps(len(reference), len(hypothesis))
    if not lengths:
        return _steps_by_windows(reference, hypothesis)
    cuts = [(0, 0), *cut_points(reference, hypothesis, lengths[0]), (len(reference), len(hypothesis))]
    return "".join(
        _steps(reference[ref_start:ref_stop], hypothesis[hyp_start:hyp_stop], lengths[1:])
        for (ref_start, hyp_start), (ref_stop, hyp_stop) in pairwise(cuts)
    )


def _steps_by_windows(reference: Sequence[str], hypothesis: Sequence[str]) -> str:
    """With nothing to anchor on, align a window, keep the first half of its path, and move on."""
    parts = []
    ref_index = hyp_index = 0
    while (len(reference) - ref_index) * (len(hypothesis) - hyp_index) > _MOST_CELLS:
        steps = _path_across(
            reference[ref_index : ref_index + _WINDOW], hypothesis[hyp_index : hyp_index + _WINDOW]
        )
        kept = steps[: len(steps) // 2 + 1]
        parts.append(kept)
        ref_index += len(kept) - kept.count(INSERTION)
        hyp_index += len(kept) - kept.count(DELETION)
    return "".join(parts) + _steps(reference[ref_index:], hypothesis[hyp_index:], ())


def _path_across(reference: Sequence[str], hypothesis: Sequence[str]) -> str:
    """The path that leaves a window, by either far edge, with the best score per word."""
    table = Table(reference, hypothesis)
    exits = [(len(reference), hyp_index) for hyp_index in range(len(hypothesis) + 1)]
    exits += [(ref_index, len(hypothesis)) for ref_index in range(len(reference))]
    return table.steps(*max(exits, key=lambda cell: table.earnings(*cell) / sum(cell)))
