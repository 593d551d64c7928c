"""Building the beam search that the settings name."""

import logging
from collections.abc import Sequence
from pathlib import Path

from speechner.annotation.tokens import from_text
from speechner.decoding.beam import BeamSearch
from speechner.decoding.hotwords import Hotwords
from speechner.decoding.nesting import Nesting
from speechner.decoding.prefixes import Pairs
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tree_search import TreeSearch
from speechner.decoding.units import Units
from speechner.errors import UsageError

log = logging.getLogger(__name__)


def build_search(
    units: Units,
    lm_path: Path | None,
    settings: BeamSettings | None = None,
    *,
    names: Sequence[str] = (),
    language: str | None = None,
    pairs: Pairs | None = None,
    nesting: Nesting | None = None,
    nbest: int = 1,
) -> WeightedSearch:
    """The search that `settings.search` names, over `units` and the language model at `lm_path`.

    `names` are hotwords, as a user writes them in `language`. `pairs` and `nesting` describe the trees of
    the training set. `nbest` is the number of hypotheses that will be asked for.

    Raises `UsageError` if pyctcdecode is chosen with no language model, with names, or for an n-best list.
    """
    settings = settings or BeamSettings()
    if settings.search == "tree":
        return TreeSearch(units, lm_path, settings, _hotwords(names, language, units), pairs, nesting)
    if not lm_path or names or nbest > 1:
        raise UsageError(
            "pyctcdecode needs a language model, and takes no names or --nbest: choose --search tree"
        )
    return BeamSearch(units, lm_path, settings)


def _hotwords(names: Sequence[str], language: str | None, units: Units) -> Hotwords:
    hotwords = Hotwords(names, language)
    if unspelled := sorted(name for name in hotwords.whole if units.unknown_in(from_text(name))):
        log.warning("the model cannot spell %d of the names, such as %r", len(unspelled), unspelled[0])
    return hotwords
