"""What the name of a tier in Praat or ELAN says that it holds, and whose it is."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from speechner.languages.table import word_set

LINES, WORDS, ENTITIES = "lines", "words", "entities"
# These are written only when a result needs them.
SPEAKERS, GUESSED, SPACING, TURNS, VALUES = "speakers", "guessed times", "spacing", "turns", "values"
WORD_TIERS = (WORDS, "word", "mots", "mot")
SPEAKER_TIERS = (SPEAKERS, "speaker", "locuteurs", "locuteur")

# Words in the names that people give to tiers of speech, and to tiers of anything else.
_SPEECH = word_set(
    """
    default ortho orthographic orthographe parole phrase phrases sentence sentences speech text texte
    transcript transcription tx utterance utterances énoncé énoncés
    """
) | set(WORD_TIERS)
_NOT_SPEECH = word_set(
    """
    bruit bruits comment commentaire commentaires comments event events ft geste gestes gesture gestures glose
    gloses gloss glosses ipa lemma morph morphemes noise noises note notes pauses phon phone phoneme phonemes
    phones phonetic phono phonèmes phonétique pitch pos prosodie prosody ref remarques segments silences syll
    syllabes syllable syllables tone tones tons traduction translation
    """
)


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
    def holds_values(self) -> bool:
        return bool(re.fullmatch(rf"{VALUES} [0-9]+", self.content))

    @property
    def may_be_a_speakers(self) -> bool:
        """Whether it is of a kind that each speaker may have."""
        details = self.holds_values or self.content in (GUESSED, SPACING, TURNS)
        return self.holds_words or self.holds_entities or details

    @property
    def depth(self) -> int:
        return int(re.sub(r"[^0-9]", "", self.content)[:9] or 0)

    def __str__(self) -> str:
        return f"{self.speaker} - {self.content}" if self.speaker else self.content


def tier_name(name: str, participant: str | None = None) -> TierName:
    """The Montreal Forced Aligner writes `Lina - words`, as we do, and ELAN's users `words@Lina`.

    `participant` is the speaker that ELAN records for the tier. One in the name comes first.
    """
    before, _, after = name.rpartition(" - ")
    content, _, speaker = name.partition("@")
    for own, owner in ((after, before), (content, speaker), (name, participant or "")):
        parsed = TierName(own.strip().lower(), owner.strip())
        if parsed.speaker and parsed.may_be_a_speakers:
            return parsed
    return TierName(name.strip().lower())


def speech_tiers(names: Iterable[str], participants: Mapping[str, str]) -> dict[str | None, str]:
    """In a file with no tier of words, the tier that holds each speaker's speech.

    These are the tiers with a name such as `transcription` or `Lina_text`. Failing those, they are the tiers
    that have a participant, or else all that may be named after their speaker.
    """
    ranked: dict[tuple[bool, bool], dict[str | None, str]] = {}
    for name in names:
        parts, own = re.findall(r"[^\W_]+", name.lower()), tier_name(name)
        if not parts or own.may_be_a_speakers or own.content in SPEAKER_TIERS or _NOT_SPEECH & set(parts):
            continue
        rest = re.sub(r"[^\W_]+", lambda part: "" if part[0].lower() in _SPEECH else part[0], name)
        speaker = participants.get(name) or rest.strip(" _-@:.()[]") or None
        ranked.setdefault((rest != name, name in participants), {}).setdefault(speaker, name)
    return ranked[max(ranked)] if ranked else {}
