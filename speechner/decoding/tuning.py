"""Choosing the beam search's weights on a dev set."""

from collections.abc import Callable, Mapping, Sequence

from speechner.annotation.transcript import Transcript
from speechner.decoding.pool import SearchPool
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.scoring.report import score_corpus

GRID: Mapping[str, Sequence[float]] = {
    "unknown_letter_penalty": (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0),
    "lm_weight": (0.1, 0.25, 0.5, 0.75, 1.0, 1.5),
    "word_bonus": (-1.0, 0.0, 1.0, 2.0, 3.0, 4.5, 6.0),
    "tag_bonus": (-1.0, 0.0, 1.0, 1.5, 2.0, 2.5, 3.0, 4.5),
    "unknown_penalty": (0.0, 2.0, 5.0, 10.0, 20.0),
}
# This is enough to set five weights, and it bounds the time that tuning takes on a large dev set.
MAX_TUNING_CLIPS = 400
# A wider beam takes longer, and hardly changes the best weights.
_MAX_WIDTH = 16
_ROUNDS = 2
# A direction is given up once the error is this many points above the best.
_CLEARLY_WORSE = 1.0


def tune(
    pool: SearchPool,
    clips: Sequence[Posteriors],
    references: Sequence[Transcript],
    grid: Mapping[str, Sequence[float]] | None = None,
) -> BeamSettings:
    """Coordinate descent on WER, plus SER if the model emits tags. On a tie a weight stays as it is.

    SER alone never compares words, so it would let the search trade them away. `grid` replaces `GRID`.
    """
    search = pool.search
    assert isinstance(search, WeightedSearch)
    tagged = bool(search.units.labels)
    by_id = {str(index): reference for index, reference in enumerate(references)}
    errors: dict[BeamSettings, float] = {}

    def error(settings: BeamSettings) -> float:
        if settings not in errors:
            score = score_corpus(by_id, dict(zip(by_id, pool(clips, settings), strict=True)))
            errors[settings] = (score.wer or 0.0) + ((score.ser or 0.0) if tagged else 0.0)
        return errors[settings]

    width = search.settings.width
    best = search.settings.model_copy(update={"width": min(width, _MAX_WIDTH)})
    for _ in range(_ROUNDS):
        for name, values in (grid or GRID).items():
            if tagged or name != "tag_bonus":
                best = _descend(best, name, values, error)
    return best.model_copy(update={"width": width})


def _descend(
    start: BeamSettings, name: str, values: Sequence[float], error: Callable[[BeamSettings], float]
) -> BeamSettings:
    """Try one weight's higher values, then its lower ones, each until the error is clearly worse."""
    best, current = start, getattr(start, name)
    for direction in (
        [value for value in values if value > current],
        [value for value in values if value < current][::-1],
    ):
        for value in direction:
            candidate = start.model_copy(update={name: value})
            if error(candidate) > error(best) + _CLEARLY_WORSE:
                break
            best = min(best, candidate, key=error)
    return best
