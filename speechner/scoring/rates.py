"""Rates in per cent, which are None when there is nothing to divide by."""


def per_cent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def f1_score(correct: int, expected: int, predicted: int) -> float | None:
    return per_cent(2 * correct, expected + predicted)
