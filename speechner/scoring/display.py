"""Scores as plain text. No markup is ever interpreted, so ids and labels print as they are."""

from collections.abc import Mapping, Sequence

from speechner.scoring.bootstrap import Interval
from speechner.scoring.report import Score
from speechner.scoring.significance import PairedTest

_UNDEFINED = "n/a"
_IDS_SHOWN = 5


def format_score(score: Score) -> str:
    slots, words = score.slot_counts, score.word_counts
    summary = [
        ["", "%", "95% interval", ""],
        [
            "SER",
            _rate(score.ser),
            _range(score.ser_interval),
            f"cost {score.cost:.1f} over {score.slots} slots",
        ],
        ["F1", _rate(score.f1), "", f"precision {_rate(slots.precision)}, recall {_rate(slots.recall)}"],
        [
            "WER",
            _rate(score.wer),
            _range(score.wer_interval),
            f"{words.substitutions} substituted, {words.deletions} deleted, "
            f"{words.insertions} inserted over {words.words} words",
        ],
        ["CER", _rate(score.cer), "", "character error rate"],
    ]
    labels = [["label", "slots", "predicted", "correct", "cost", "SER", "precision", "recall", "F1"]]
    for label, row in score.labels.items():
        counts = map(str, (row.slots, row.predicted, row.correct))
        labels.append([label, *counts, *map(_rate, (row.cost, row.ser, row.precision, row.recall, row.f1))])
    totals = (
        f"utterances: {len(score.utterances)}, missing: {len(score.missing)}, extra: {len(score.extra)}, "
        f"repairs: {score.repairs}, approximate stretches: {score.approximate}"
    )
    return "\n\n".join([_table(summary, left=(0, 3)), *([_table(labels)] if score.labels else []), totals])


def format_rates(title: str, rates: Mapping[str, float | None]) -> str:
    return _table([[title, "%"], *([name, _rate(value, 2)] for name, value in rates.items())])


def format_comparison(scores: Mapping[str, Score], tests: Mapping[str, Mapping[str, PairedTest]]) -> str:
    """`tests` holds, for every system but the first, its test against the first by metric."""
    systems = [["system", "SER", "95% interval", "F1", "WER", "CER", "repairs"]]
    for name, score in scores.items():
        rates = map(_rate, (score.f1, score.wer, score.cer))
        systems.append([name, _rate(score.ser), _range(score.ser_interval), *rates, str(score.repairs)])
    changes = [[f"against {next(iter(scores))}", "metric", "difference", "95% interval", "p"]]
    for name, by_metric in tests.items():
        for metric, test in by_metric.items():
            difference = _UNDEFINED if test.difference is None else f"{test.difference:+.1f}"
            p_value = _UNDEFINED if test.p_value is None else f"{test.p_value:.3f}"
            changes.append([name, metric.upper(), difference, _range(test.interval), p_value])
    return f"{_table(systems)}\n\n{_table(changes)}"


def cautions(score: Score) -> list[str]:
    """What a reader should know before trusting the figures."""
    found = []
    if score.missing:
        found.append(f"missing from the hypothesis, counted as deletions: {list_ids(score.missing)}")
    if score.extra:
        found.append(f"not in the reference, counted as insertions: {list_ids(score.extra)}")
    if tangled := [utterance.id for utterance in score.utterances if utterance.approximate]:
        found.append(f"too tangled for the exact search, so the cost is approximate: {list_ids(tangled)}")
    return found


def list_ids(ids: Sequence[str]) -> str:
    shown = ", ".join(map(_printable, ids[:_IDS_SHOWN]))
    return shown + (f" and {len(ids) - _IDS_SHOWN} more" if len(ids) > _IDS_SHOWN else "")


def _rate(value: float | None, digits: int = 1) -> str:
    return _UNDEFINED if value is None else f"{value:.{digits}f}"


def _range(interval: Interval | None) -> str:
    return _UNDEFINED if interval is None else f"{interval[0]:.1f} to {interval[1]:.1f}"


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def _table(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> str:
    """`left` names the columns of text. The others are aligned on the right."""
    cells = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[column]) if column in left else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        ).rstrip()
        for row in cells
    )
