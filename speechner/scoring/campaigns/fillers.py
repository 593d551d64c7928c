"""The metrics of SLUE and SLURP, which compare the words of each root and ignore where it stands."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from speechner.annotation.tokens import plain
from speechner.annotation.transcript import Transcript
from speechner.scoring.rates import f1_score, per_cent
from speechner.scoring.words.characters import edit_distance

Fillers = list[tuple[str, str]]
Sides = Mapping[str, Transcript]

_SLUE_DROPS = str.maketrans("", "", ".,!?;")


class _Matches(NamedTuple):
    """The true positives, and the false positives plus the false negatives."""

    matched: int
    errors: float


def _fillers(transcript: Transcript) -> Fillers:
    return [(root.label, plain(transcript.text_of(root)).lower()) for root in transcript.entities]


def _pairs(references: Sides, hypotheses: Sides) -> Iterator[tuple[Fillers, Fillers]]:
    for name in references.keys() | hypotheses.keys():
        yield _fillers(references.get(name, Transcript())), _fillers(hypotheses.get(name, Transcript()))


def _as_in_slue(text: str) -> str:
    return " ".join(text.translate(_SLUE_DROPS).replace("'", " '").split())


def slue_scores(references: Sides, hypotheses: Sides) -> dict[str, float | None]:
    """`f1` needs the right label and phrase, and `label_f1` the label alone."""
    phrases = labels = expected = predicted = 0
    for pair in _pairs(references, hypotheses):
        reference_roots, hypothesis_roots = (
            [(label, _as_in_slue(text)) for label, text in side] for side in pair
        )
        phrases += (Counter(reference_roots) & Counter(hypothesis_roots)).total()
        labels += (
            Counter(label for label, _ in reference_roots) & Counter(label for label, _ in hypothesis_roots)
        ).total()
        expected, predicted = expected + len(reference_roots), predicted + len(hypothesis_roots)
    return {"f1": f1_score(phrases, expected, predicted), "label_f1": f1_score(labels, expected, predicted)}


def slurp_scores(references: Sides, hypotheses: Sides) -> dict[str, float | None]:
    """As in SLURP's scorer, a recording with no prediction is skipped."""
    shared = references.keys() & hypotheses.keys()
    pairs = [(_fillers(references[name]), _fillers(hypotheses[name])) for name in sorted(shared)]
    words, characters = (_counted(pairs, distance) for distance in (_word_distance, _character_distance))
    counts = {
        "word_f1": words,
        "char_f1": characters,
        "slu_f1": _Matches(words.matched + characters.matched, words.errors + characters.errors),
    }
    return {name: per_cent(2 * matched, 2 * matched + errors) for name, (matched, errors) in counts.items()}


def _word_distance(reference: str, found: str) -> float:
    return edit_distance(reference.split(), found.split()) / len(reference.split())


def _character_distance(reference: str, found: str) -> float:
    return edit_distance(reference, found) / max(len(reference), len(found))


def _counted(pairs: Sequence[tuple[Fillers, Fillers]], distance: Callable[[str, str], float]) -> _Matches:
    matched, errors = 0, 0.0
    for expected, predicted in pairs:
        unmatched = list(expected)
        for label, text in predicted:
            distances = [
                (distance(reference, text), rank)
                for rank, (kind, reference) in enumerate(unmatched)
                if kind == label
            ]
            if distances:
                nearest, rank = min(distances)
                matched, errors = matched + 1, errors + 2 * nearest
                del unmatched[rank]
            else:
                errors += 1
        errors += len(unmatched)
    return _Matches(matched, errors)
