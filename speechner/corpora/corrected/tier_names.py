"""What the name of a tier in Praat or ELAN says that it holds."""

import re
from typing import NamedTuple

LINES, WORDS, ENTITIES = "lines", "words", "entities"
# These three are written only when a result needs them.
SPEAKERS, GUESSED, SPACING = "speakers", "guessed times", "spacing"
WORD_TIERS = (WORDS, "word", "mots", "mot")


class TierName(NamedTuple):
    """`content` is in lower case, and without the speaker."""

    content: str
    speaker: str | None = None

    @property
    def holds_words(self) -> bool:
        return self.content in WORD_TIERS

    @property
    def holds_entities(self) -> bool:
        return self.content.startswith("entit")

    @property
    def depth(self) -> int:
        return int(re.sub(r"[^0-9]", "", self.content)[:9] or 0)


def tier_name(name: str) -> TierName:
    """The Montreal Forced Aligner writes `Lina - words`, and ELAN's users `words@Lina`."""
    before, _, after = name.rpartition(" - ")
    content, _, speaker = name.partition("@")
    for own, owner in ((after, before), (content, speaker)):
        parsed = TierName(own.strip().lower(), owner.strip())
        if parsed.speaker and (parsed.holds_words or parsed.holds_entities):
            return parsed
    return TierName(name.strip().lower())
