"""References and outputs as the official scorer reads them: `ne-scoring-gen -a REF.aref HYP.ne`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from speechner.annotation.events import Open, to_events
from speechner.annotation.transcript import Transcript, Word
from speechner.languages.spoken import comparable_form
from speechner.scoring.comparable import folded_tokens
from speechner.scoring.ser.slots import FuzzySlot
from speechner.scoring.ser.time_projection import TOLERANCE
from speechner.scoring.utterance import projected_slots
from speechner.scoring.words.alignment import align


class OfficialPair(NamedTuple):
    """A line per reference. `lost_slots` were left with no words: aref cannot hold these deletions."""

    aref: str
    inline: str
    lost_slots: int


def official_inline(transcripts: Sequence[Transcript], language: str) -> str:
    return "".join(_inline_line(comparable_form(transcript, language)) for transcript in transcripts)


def official_pair(
    references: Mapping[str, Transcript], hypotheses: Mapping[str, Transcript], language: str
) -> OfficialPair:
    """The references projected on the words of the hypotheses, and the hypotheses, both in spoken form."""
    aref, inline, lost = [], [], 0
    ids = count()
    for name, written in references.items():
        reference, hypothesis = (
            comparable_form(side, language) for side in (written, hypotheses.get(name, Transcript()))
        )
        alignment = align(folded_tokens(reference), folded_tokens(hypothesis))
        slots = projected_slots(reference, hypothesis, alignment, TOLERANCE)
        lost += sum(slot is None for slot in slots)
        aref.append(_aref_line(hypothesis.tokens, [slot for slot in slots if slot], ids))
        inline.append(_inline_line(hypothesis))
    return OfficialPair("".join(aref), "".join(inline), lost)


def _inline_line(transcript: Transcript) -> str:
    """Tokens are set apart, so that none can pass for a tag."""
    parts = (
        event.text if isinstance(event, Word) else f"<{'' if isinstance(event, Open) else '/'}{event.label}>"
        for event in to_events(transcript)
    )
    return " ".join(parts) + "\n"


def _aref_line(tokens: Sequence[str], slots: Sequence[FuzzySlot], ids: Iterator[int]) -> str:
    marks = defaultdict(list)
    lineage: list[int] = []
    for slot in slots:
        lineage[slot.depth :] = [next(ids)]
        parent = f' parent="{lineage[-2]}"' if slot.depth else ""
        for gap in sorted({*slot.starts, *slot.ends}):
            role = "s" * (gap in slot.starts) + "e" * (gap in slot.ends)
            marks[gap].append(
                f'<annotation id="{lineage[-1]}" type="{slot.label}" '
                f'ftype="{role}" depth="{slot.depth}"{parent}/>'
            )
    parts = (part for gap in range(len(tokens) + 1) for part in (*marks[gap], *tokens[gap : gap + 1]))
    return " ".join(parts) + "\n"
