"""Tools that label characters know no times. Those come from the result that was exported beside the text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from speechner.annotation.offsets import Range
from speechner.annotation.quaero import COMPONENTS
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import result_fields, with_measures


def parents_first(ranked: Iterable[tuple[int | None, Range]]) -> list[Range]:
    """For nodes that share a span. Each has its rank in the export, or None if the user added it."""

    def place(item: tuple[int | None, Range]) -> tuple[int, int]:
        rank, (label, _, _) = item
        return (2 if label in COMPONENTS else 0, 0) if rank is None else (1, rank)

    return [item for _, item in sorted(ranked, key=place)]


def corrected(original: Utterance, transcript: Transcript) -> Utterance:
    """An entity that is unchanged keeps its confidence."""
    measures: Mapping[str, Any] = result_fields(original.transcript)
    own = replace(transcript, language=original.language, unannotated=original.transcript.unannotated)
    return replace(original, transcript=with_measures(own, measures))
