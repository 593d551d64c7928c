"""Whether two systems differ on one reference: a paired bootstrap test."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from speechner.errors import SpeechnerError, UsageError
from speechner.scoring.bootstrap import Interval, Metric, interval, resampled_rates, shares
from speechner.scoring.rates import per_cent
from speechner.scoring.report import Score

_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class PairedTest:
    """`difference` is in points, second system minus first. `p_value` is two-sided. None when undefined."""

    difference: float | None
    interval: Interval | None
    p_value: float | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"interval": self.interval and list(self.interval)}


def paired_test(a: Score, b: Score, metric: Metric = "ser") -> PairedTest:
    """Test system `b` against system `a` on `metric`.

    Raises `UsageError` for another metric, and `SpeechnerError` if the scores have different references.
    """
    if metric not in ("ser", "wer"):
        raise UsageError(f'the metric must be "ser" or "wer", not {metric!r}')
    first, second = shares(a.utterances, metric), shares(b.utterances, metric)
    units = []
    for name, block in sorted(first.keys() | second.keys()):
        # An id that only one system has counts as empty for the other.
        (before, size), (after, other_size) = (side.get((name, block), (0.0, 0)) for side in (first, second))
        if size != other_size:
            raise SpeechnerError(
                f"the two scores disagree on the reference of {name!r}: "
                "a paired test needs the same reference, level and language"
            )
        units.append((after - before, size))
    difference = per_cent(sum(change for change, _ in units), sum(size for _, size in units))
    if difference is None:
        return PairedTest(None, None, None)
    return from_resamples(difference, resampled_rates(units), sum(change != 0 for change, _ in units))


def from_resamples(difference: float, resampled: Sequence[float], changed_units: int) -> PairedTest:
    as_extreme = sum(abs(rate - difference) >= abs(difference) - _ROUNDING for rate in resampled)
    # The bootstrap is overconfident on a few units. By chance, n units all favour one system 2 times in 2^n.
    sign_test_floor = 2 * 0.5**changed_units
    return PairedTest(
        difference,
        interval(resampled),
        min(1.0, max((as_extreme + 1) / (len(resampled) + 1), sign_test_floor)),
    )
