"""The training phases of a speech recipe."""

from typing import Literal, NamedTuple

from speechner.annotation.targets import Level

Phase = Literal[
    "asr", "types", "curriculum", "direct", "pretrained-asr", "pretrained-types", "pretrained-curriculum"
]


class PhasePlan(NamedTuple):
    """A phase learns tags down to `level`, from the model of `parent`, with the settings of `table`.

    A `pretrained` phase belongs to the second curriculum, whose front end is a pretrained encoder.
    """

    level: Level
    parent: Phase | None
    table: str
    pretrained: bool = False


PHASES: dict[str, PhasePlan] = {
    "asr": PhasePlan("words", None, "asr"),
    "types": PhasePlan("types", "asr", "types"),
    "curriculum": PhasePlan("full", "types", "curriculum"),
    "direct": PhasePlan("full", "asr", "direct"),
    "pretrained-asr": PhasePlan("words", None, "asr", pretrained=True),
    "pretrained-types": PhasePlan("types", "pretrained-asr", "types", pretrained=True),
    "pretrained-curriculum": PhasePlan("full", "pretrained-types", "curriculum", pretrained=True),
}
