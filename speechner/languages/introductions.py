"""The phrases with which a language gives a speaker's name. Each language's package fills in the patterns."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Cue:
    """Patterns for the words before a name in its sentence, and for the rest of the turn after it.

    They see tokens in lower case, with one space after each, commas left out: `bonjour je m' appelle `.
    `before` must reach the name, and `after` starts at it. `certain` means that only a name can follow, so
    capitalised words count even where the tagger found no person.
    """

    before: str
    after: str = ""
    certain: bool = False

    def matches(self, before: str, after: str) -> bool:
        return bool(re.search(f"(?:^| )(?:{self.before})$", before) and re.match(self.after, after))


@dataclass(frozen=True)
class Introductions:
    """`own` cues give the speaker's name, and `next` cues that of the person who speaks next.

    A `greeting` names the next speaker too, unless it is a mere reply. `doubt` is a pattern that, earlier
    in the sentence, shows that the words are reported or supposed. `particles` may stand inside a name.
    """

    own: tuple[Cue, ...]
    next: tuple[Cue, ...]
    greeting: Cue
    doubt: str
    particles: frozenset[str]
