"""The plan of a redaction: which words and seconds are masked, and what the user should be warned of."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from speechner.annotation.transcript import join_words
from speechner.corpora.manifest import Utterance
from speechner.redaction.checks import coverage_warnings, time_warnings
from speechner.redaction.pseudonyms import Pseudonyms
from speechner.redaction.selection import Target, select
from speechner.redaction.times import Doubt, LineTimes, union
from speechner.redaction.transcript import label_placeholder, masked_text


@dataclass(frozen=True, slots=True)
class Mask:
    """A target with its `text`, and the seconds that are masked for it, margins included.

    `doubt` says why those are more than its words' own times, if they are. `placeholder` stands
    for it in the masked text.
    """

    target: Target
    text: str
    start: float
    end: float
    doubt: Doubt | None = None
    placeholder: str = ""

    @property
    def warning(self) -> str | None:
        end = "the end" if self.end == math.inf else f"{self.end:.2f} s"
        widened = f"so all from {self.start:.2f} s to {end} is masked; listen to check"
        return self.doubt and f"{self.text!r} {self.doubt.value}, {widened}"


@dataclass(frozen=True)
class Redaction:
    """`stretches` are seconds, in order and apart. `repeats` counts the words masked outside any entity."""

    stretches: list[tuple[float, float]]
    text: str
    entities: int
    repeats: int
    # For each line, the label that hides each word, if any does.
    masks: list[list[str | None]]
    # One for each placeholder of `text`, in order.
    placed: list[Mask] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def plan_redaction(
    lines: Sequence[Utterance],
    types: Collection[str],
    margin: float,
    length: float = math.inf,
    *,
    keep: Collection[str] = (),
    also: Collection[str] = (),
    pseudonyms: Pseudonyms | None = None,
) -> Redaction:
    """Plan the masking of the entities of `types`, and their repeats, with `margin` seconds on each side.

    Args:
        lines: The result of one recording.
        types: Labels, or `personal` for all personal data. A type covers its sub-types, at any depth.
        margin: The seconds to add on each side.
        length: The seconds that the recording lasts. Without it, a stretch may end at infinity.
        keep: Names or phrases that are never masked.
        also: Names or phrases that are always masked.
        pseudonyms: Numbers the persons in the text. It remembers them, so one can serve many recordings.

    Returns:
        The stretches to mask, the masked text and the warnings.

    Raises:
        SpeechnerError: A line has unusable times.
    """
    warnings = [warning for line in lines for warning in time_warnings(line)]
    transcripts = [line.transcript for line in lines]
    selection = select(transcripts, types, keep, also)
    targets = selection.targets
    times = {rank: LineTimes(lines[rank], length) for rank in {target.line for target in targets}}
    labels: list[list[str | None]] = [[None] * len(line.words) for line in lines]
    placeholder = pseudonyms.placeholder(transcripts, targets) if pseudonyms else label_placeholder
    placed = []
    for target in targets:
        labels[target.line][target.first : target.stop] = [target.label] * (target.stop - target.first)
        start, end, doubt = times[target.line].stretch(target.first, target.stop)
        text = join_words(lines[target.line].words[target.first : target.stop])
        start, end = (min(max(0.0, time), length) for time in (start - margin, end + margin))
        placed.append(Mask(target, text, start, end, doubt, placeholder(target)))
    warnings += (mask.warning for mask in placed if mask.warning)
    warnings += selection.warnings
    warnings += coverage_warnings(lines, length) if length < math.inf else ()
    return Redaction(
        stretches=union((mask.start, mask.end) for mask in placed),
        text=masked_text(transcripts, targets, placeholder),
        entities=sum(not target.is_repeat for target in targets),
        repeats=sum(target.stop - target.first for target in targets if target.is_repeat),
        masks=labels,
        placed=placed,
        warnings=warnings,
    )
