"""The page of `score` and `compare`: each passage that holds an error, beside its reference."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from speechner.annotation.transcript import Entity, Transcript
from speechner.corpora.manifest import Utterance
from speechner.export.pages.markup import marks
from speechner.export.pages.rendering import render
from speechner.export.pages.sources import sources_of
from speechner.scoring.report import Score
from speechner.scoring.significance import PairedTest
from speechner.scoring.utterance import UtteranceScore
from speechner.scoring.words.sclite import CORRECT, DELETION, INSERTION

_PASSAGE_WORDS = 30


class _Fault(NamedTuple):
    """`wanted` and `found` are the ranks of nodes, on each side."""

    kind: str
    wanted: int | None
    found: int | None
    cost: float


class _Judged:
    """One system's errors on one line."""

    def __init__(self, scored: UtteranceScore) -> None:
        self.reference, self.hypothesis = scored.sides
        self.wanted, self.found = ([node for node, _ in side.nodes()] for side in scored.sides)
        steps = list(scored.alignment.walk())
        self.missed_words = [ours for step, ours, _ in steps if step not in (CORRECT, INSERTION)]
        self.wrong_words = [theirs for step, _, theirs in steps if step not in (CORRECT, DELETION)]
        inside = [
            {gap for root in side.entities for gap in range(root.first + 1, root.stop)}
            for side in scored.sides
        ]
        # From a gap of the reference to the same gap of the hypothesis, where both can be cut.
        self.cuts = {
            ours: theirs
            for (before, _, _), (step, ours, theirs) in pairwise(steps)
            if before == step == CORRECT and ours not in inside[0] and theirs not in inside[1]
        }
        faults = []
        for rank, outcome in enumerate(scored.outcomes):
            if outcome.cost:
                kind = "label" if outcome.reference != outcome.hypothesis else "boundary"
                kind = (
                    "missed"
                    if outcome.hypothesis is None
                    else "spurious"
                    if outcome.reference is None
                    else kind
                )
                faults.append(
                    (
                        outcome.position,
                        _Fault(kind, rank if outcome.reference else None, outcome.found, outcome.cost),
                    )
                )
        self.faults = sorted(faults, key=lambda item: item[0])

    def row(self, first: int, stop: int) -> dict[str, Any]:
        """For the reference's words from `first` to `stop`, which are among `cuts` or at the ends."""
        last = stop == len(self.reference.words)
        start, end = self.cuts.get(first, 0), len(self.hypothesis.words) if last else self.cuts[stop]
        bounds = (bisect_left(self.faults, gap, key=lambda item: item[0]) for gap in (first, stop + last))
        faults = [fault for _, fault in self.faults[slice(*bounds)]]
        earlier = bisect_left(self.found, start, key=lambda node: node.first)
        notes = {fault.found - earlier: fault.kind for fault in faults if fault.found is not None}
        wrong, part = _within(self.wrong_words, start, end), self.hypothesis.sliced(start, end)
        return {
            "marks": marks(part, wrong, notes),
            "times": part.span_of_time(),
            "faults": [self._described(fault) for fault in faults],
            "missed_words": _within(self.missed_words, first, stop),
            "has_word_errors": bool(wrong or _within(self.missed_words, first, stop)),
        }

    def _described(self, fault: _Fault) -> dict[str, Any]:
        def node(side: Transcript, nodes: Sequence[Entity], rank: int | None) -> tuple[str, str] | None:
            return None if rank is None else (nodes[rank].label, side.text_of(nodes[rank]))

        sides = {
            "wanted": node(self.reference, self.wanted, fault.wanted),
            "found": node(self.hypothesis, self.found, fault.found),
        }
        return fault._asdict() | sides


def _within(indices: Sequence[int], first: int, stop: int) -> list[int]:
    return [index - first for index in indices[bisect_left(indices, first) : bisect_right(indices, stop - 1)]]


def errors_page(
    scores: Mapping[str, Score],
    tests: Mapping[str, Mapping[str, PairedTest]],
    lines: Mapping[str, Utterance],
    folder: Path | None,
) -> Iterator[str]:
    """`lines` gives each id its audio. `tests` are against the first system."""
    by_id: dict[str, dict[str, UtteranceScore]] = {}
    for name, score in scores.items():
        for scored in score.utterances:
            by_id.setdefault(scored.id, {})[name] = scored
    passages = {key: found for key, systems in by_id.items() if (found := list(_passages(systems)))}
    shown = [lines[key] for key in passages]
    rows = [row for found in passages.values() for passage in found for row in passage["rows"].values()]
    kinds = Counter(fault["kind"] for row in rows for fault in row["faults"])
    return render(
        "errors.html",
        ["errors.js"],
        title="Errors of " + ", ".join(scores),
        scores=scores,
        tests=tests,
        kinds=[*kinds.most_common(), ("words", sum(row["has_word_errors"] for row in rows))],
        recordings=zip(shown, sources_of(shown, folder), passages.values(), strict=True),
        has_audio=any(line.audio for line in shown),
    )


def _passages(systems: Mapping[str, UtteranceScore]) -> Iterator[dict[str, Any]]:
    judged = {name: _Judged(scored) for name, scored in systems.items()}
    reference = next(iter(judged.values())).reference
    gaps = [0]
    for gap in sorted(set.intersection(*(set(item.cuts) for item in judged.values()))):
        gaps += [gap] * (
            gap - gaps[-1] >= _PASSAGE_WORDS and gap <= len(reference.words) - _PASSAGE_WORDS // 2
        )
    for first, stop in pairwise([*gaps, len(reference.words)]):
        rows = {name: item.row(first, stop) for name, item in judged.items()}
        if any(row["faults"] or row["has_word_errors"] for row in rows.values()):
            part = reference.sliced(first, stop)
            missed = {index for row in rows.values() for index in row["missed_words"]}
            times = next(filter(None, [part.span_of_time(), *(row["times"] for row in rows.values())]), None)
            yield {"reference": marks(part, missed), "rows": rows, "times": times}
