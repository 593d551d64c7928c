"""The metrics of SLUE and SLURP, which compare the words of each root and ignore where it stands."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from speechner.annotation.tokens import plain
from speechner.annotation.transcript import Transcript
from speechner.scoring.rates import f1_score, per_cent
from speechner.scoring.words.characters import edit_distance

Fillers = list[tuple[str, str]]
Sides = Mapping[str, Transcript]

_SLUE_DROPS = str.maketrans("", "", ".,!?;")


def _fillers(transcript: Transcript) -> Fillers:
    return [(root.label, plain(transcript.text_of(root)).lower()) for root in transcript.entities]


def _pairs(references: Sides, hypotheses: Sides) -> Iterator[tuple[Fillers, Fillers]]:
    for name in references.keys() | hypotheses.keys():
        yield _fillers(references.get(name, Transcript())), _fillers(hypotheses.get(name, Transcript()))


def _as_in_slue(text: str) -> str:
    return " ".join(text.translate(_SLUE_DROPS).replace("'", " '").split())


def slue_scores(references: Sides, hypotheses: Sides) -> dict[str, float | None]:
    """`f1` wants the label and the phrase, and `label_f1` the label alone."""
    phrases = labels = expected = predicted = 0
    for pair in _pairs(references, hypotheses):
        ours, theirs = ([(label, _as_in_slue(text)) for label, text in side] for side in pair)
        phrases += (Counter(ours) & Counter(theirs)).total()
        labels += (Counter(label for label, _ in ours) & Counter(label for label, _ in theirs)).total()
        expected, predicted = expected + len(ours), predicted + len(theirs)
    return {"f1": f1_score(phrases, expected, predicted), "label_f1": f1_score(labels, expected, predicted)}


def slurp_scores(references: Sides, hypotheses: Sides) -> dict[str, float | None]:
    """As in SLURP's scorer, a recording with no prediction is skipped."""
    shared = references.keys() & hypotheses.keys()
    pairs = [(_fillers(references[name]), _fillers(hypotheses[name])) for name in sorted(shared)]
    words, characters = (_counted(pairs, distance) for distance in (_word_distance, _character_distance))
    counts = {
        "word_f1": words,
        "char_f1": characters,
        "slu_f1": (words[0] + characters[0], words[1] + characters[1]),
    }
    return {name: per_cent(2 * found, 2 * found + faults) for name, (found, faults) in counts.items()}


def _word_distance(wanted: str, found: str) -> float:
    return edit_distance(wanted.split(), found.split()) / len(wanted.split())


def _character_distance(wanted: str, found: str) -> float:
    return edit_distance(wanted, found) / max(len(wanted), len(found))


def _counted(
    pairs: Sequence[tuple[Fillers, Fillers]], distance: Callable[[str, str], float]
) -> tuple[int, float]:
    """True positives, and false positives plus false negatives."""
    matched, faults = 0, 0.0
    for expected, predicted in pairs:
        free = list(expected)
        for label, text in predicted:
            distances = [
                (distance(wanted, text), rank) for rank, (kind, wanted) in enumerate(free) if kind == label
            ]
            if distances:
                nearest, rank = min(distances)
                matched, faults = matched + 1, faults + 2 * nearest
                del free[rank]
            else:
                faults += 1
        faults += len(free)
    return matched, faults
