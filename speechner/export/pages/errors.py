"""The page of `score` and `compare`: each passage that holds an error, beside its reference."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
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
_KINDS = {"missed": "missed", "spurious": "spurious", "label": "wrong label", "boundary": "wrong boundary"}


class _Fault(NamedTuple):
    """`wanted` and `found` are the ranks of nodes, on each side."""

    kind: str
    wanted: int | None
    found: int | None
    cost: float


class _Node(NamedTuple):
    """`rank` counts the nodes of its passage."""

    label: str
    text: str
    rank: int


class _Judged:
    """One system's errors on one line."""

    def __init__(self, scored: UtteranceScore) -> None:
        self.reference, self.hypothesis = scored.sides
        self.wanted, self.found = ([node for node, _ in side.nodes()] for side in scored.sides)
        steps = list(scored.alignment.walk())
        self.missed_words = [ours for step, ours, _ in steps if step not in (CORRECT, INSERTION)]
        self.wrong_words = [theirs for step, _, theirs in steps if step not in (CORRECT, DELETION)]
        self.word_errors = [ours for step, ours, _ in steps if step != CORRECT]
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
        earlier = (
            bisect_left(self.wanted, first, key=lambda node: node.first),
            bisect_left(self.found, start, key=lambda node: node.first),
        )
        described = [self._described(fault, *earlier) for fault in faults]
        notes = {fault["found"].rank: "faulty" for fault in described if fault["found"]}
        wrong, part = _within(self.wrong_words, start, end), self.hypothesis.sliced(start, end)
        return {
            "marks": marks(part, wrong, notes),
            "times": part.span_of_time(),
            "faults": described,
            "tokens": tuple(part.tokens),
            "missed_words": _within(self.missed_words, first, stop),
            "word_errors": len(_within(self.word_errors, first, stop + last)),
        }

    def _described(self, fault: _Fault, wanted_before: int, found_before: int) -> dict[str, Any]:
        def node(side: Transcript, nodes: Sequence[Entity], rank: int | None, before: int) -> _Node | None:
            return (
                None if rank is None else _Node(nodes[rank].label, side.text_of(nodes[rank]), rank - before)
            )

        sides = {
            "wanted": node(self.reference, self.wanted, fault.wanted, wanted_before),
            "found": node(self.hypothesis, self.found, fault.found, found_before),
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
    passages = {
        key: found for key, systems in by_id.items() if (found := list(_passages(systems, len(scores))))
    }
    shown = [lines[key] for key in passages]
    counts = {name: Counter(words=score.word_counts.errors) for name, score in scores.items()}
    for passage in chain.from_iterable(passages.values()):
        for name, row in passage["rows"].items():
            counts[name].update(fault["kind"] for fault in row["faults"])
    label_costs: dict[str, float] = defaultdict(float)
    for score in scores.values():
        for label, slots in score.labels.items():
            label_costs[label] += slots.cost
    return render(
        "errors.html",
        ["errors.js"],
        title="Errors of " + ", ".join(scores),
        scores=scores,
        tests=tests,
        kinds=_KINDS | {"words": "word errors"},
        counts=counts,
        labels=sorted(label_costs, key=lambda label: (-label_costs[label], label)),
        recordings=zip(shown, sources_of(shown, folder), passages.values(), strict=True),
        has_audio=any(line.audio for line in shown),
    )


def _passages(systems: Mapping[str, UtteranceScore], count: int) -> Iterator[dict[str, Any]]:
    """`count` is the number of systems on the page. Some lack a line that only another one has."""
    judged = {name: _Judged(scored) for name, scored in systems.items()}
    reference = next(iter(judged.values())).reference
    gaps = [0]
    for gap in sorted(set.intersection(*(set(item.cuts) for item in judged.values()))):
        gaps += [gap] * (
            gap - gaps[-1] >= _PASSAGE_WORDS and gap <= len(reference.words) - _PASSAGE_WORDS // 2
        )
    for first, stop in pairwise([*gaps, len(reference.words)]):
        rows = {name: item.row(first, stop) for name, item in judged.items()}
        if any(row["faults"] or row["word_errors"] for row in rows.values()):
            part = reference.sliced(first, stop)
            missed = {index for row in rows.values() for index in row["missed_words"]}
            times = next(filter(None, [part.span_of_time(), *(row["times"] for row in rows.values())]), None)
            faults = [row["faults"] for row in rows.values()]
            notes = {fault["wanted"].rank: "missed" for fault in chain(*faults) if fault["kind"] == "missed"}
            _note_shared(faults, count)
            yield {
                "reference": marks(part, missed, notes),
                "rows": rows,
                "times": times,
                "same_words": len(rows) == count and len({row["tokens"] for row in rows.values()}) == 1,
            }


def _note_shared(by_system: Sequence[Sequence[dict[str, Any]]], count: int) -> None:
    """Set `shared` on each fault: whether all of the `count` systems make it."""

    def key(fault: Mapping[str, Any]) -> tuple[object, ...]:
        found = fault["found"]
        return fault["kind"], fault["wanted"], found and (found.label, found.text)

    makers = Counter(chain.from_iterable(set(map(key, faults)) for faults in by_system))
    for fault in chain(*by_system):
        fault["shared"] = makers[key(fault)] == count
