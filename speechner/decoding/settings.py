"""Settings of the beam searches."""

from typing import Literal

from pydantic import Field

from speechner.settings import Settings

SearchName = Literal["tree", "pyctcdecode"]


class BeamSettings(Settings):
    """The weights and the limits of a beam search. Scores are natural logarithms."""

    search: SearchName = "tree"
    lm_weight: float = Field(default=0.5, ge=0)
    word_bonus: float = 1.0
    tag_bonus: float = 1.0
    # pyctcdecode's default is strong enough to overwrite names that were clearly heard.
    unknown_penalty: float = Field(default=2.0, ge=0)
    # Charged per letter, since an unknown word would otherwise gain by merging with its neighbours.
    unknown_letter_penalty: float = Field(default=0.5, ge=0)
    width: int = Field(default=32, ge=1, le=10_000)
    unit_floor: float = Field(default=-7.0, lt=0)
    beam_floor: float = Field(default=-16.0, lt=0)

    # The rest is for the tree search alone.
    # Tags are placed less surely than letters, and a missed one spoils the rest of the tree.
    tag_floor: float = Field(default=-9.0, lt=0)
    # The weight of what the open node says about the next tag or word, if training counted it.
    nesting_weight: float = Field(default=1.0, ge=0)
    # Whether a label may open only under the parents that it had in training.
    seen_pairs: bool = False
    # The bonus for each letter of a hotword, which is a name on the user's list.
    name_bonus: float = Field(default=0.5, ge=0)

    def unknown_cost(self, word: str) -> float:
        return self.unknown_penalty + self.unknown_letter_penalty * len(word)
