"""The tables of `results.md`."""

from collections.abc import Mapping, Sequence
from typing import Any

Rows = Sequence[Mapping[str, Any]]

_SCORES = {
    "parameters": "Parameters",
    "ser": "SER",
    "f1": "F1",
    "overlap_f1": "Overlap F1",
    "strict_f1": "Strict F1",
    "fuzzy_f1": "Fuzzy F1",
    "wer": "WER",
    "cer": "CER",
    "accuracy_o": "Accuracy on O",
    "accuracy_other": "On other labels",
    "dev_f1": "Dev F1",
    "paper_f1": "Paper's F1",
    "slots": "Slots",
    "repairs": "Repairs",
}


def markdown_table(rows: Rows) -> str:
    """A table of paired tests or of systems' scores, or else one with a column for every field."""
    if "verdict" in rows[0]:
        return _claim_table(rows)
    if "name" in rows[0]:
        return _score_table(rows)
    keys = list(dict.fromkeys(key for item in rows for key in item))
    return _markdown(list(map(title, keys)), [[_cell(item.get(key)) for key in keys] for item in rows])


def title(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _cell(value: float | str | None, interval: Sequence[float] | None = None, sign: str = "") -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    bounds = f" ({interval[0]:{sign}.1f} to {interval[1]:{sign}.1f})" if interval else ""
    return f"{value:{sign}.1f}{bounds}"


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    escaped = ([cell.replace("|", "\\|").replace("<", "\\<") for cell in cells] for cells in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *escaped))


def _score_cell(item: Mapping[str, Any], key: str) -> str:
    value, deviation = item.get(key), item.get(f"{key}_std")
    # Means over runs differ by hundredths.
    if "runs" in item and isinstance(value, float):
        return f"{value:.2f}" + ("" if deviation is None else f" ({deviation:.2f})")
    return _cell(value, item.get(f"{key}_interval"))


def _score_table(rows: Rows) -> str:
    keys = [key for key in _SCORES if any(key in item for item in rows)]
    cells = [[item["name"], *(_score_cell(item, key) for key in keys)] for item in rows]
    table = _markdown(["Name", *(_SCORES[key] for key in keys)], cells)
    if approximate := [f"{item['name']} ({item['approximate']})" for item in rows if item.get("approximate")]:
        table += f"\n\nStretches too approximate for the exact SER search: {', '.join(approximate)}."
    return table


def _claim_table(rows: Rows) -> str:
    cells = [
        [
            *(item[key] for key in ("question", "before", "after")),
            _cell(item["paper"], sign="+"),
            f"{item['metric'].upper()} {_cell(item['difference'], item['interval'], '+')}",
            "" if item["p_value"] is None else f"{item['p_value']:.3f}",
            item["verdict"] + (": both systems are useless" if item.get("both_useless") else ""),
        ]
        for item in rows
    ]
    return _markdown(["Claim", "From", "To", "Paper", "Here", "Paired p", "Verdict"], cells)
