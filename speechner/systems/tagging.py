"""A tagger as a step of a system."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import cut_at_speaker_changes
from speechner.audio.reading import Recording
from speechner.languages.detection import is_in_another_language, likeliest_language
from speechner.languages.table import language_of
from speechner.tagging.tagger import Tagger

log = logging.getLogger(__name__)

_FEWEST_WORDS = 5


class Tagging:
    """Gives each transcript the tagger's trees in place of its own. `language` replaces theirs, if given."""

    def __init__(self, tagger: Tagger, language: str | None = None, noticed: set[str] | None = None) -> None:
        self.tagger, self.language = tagger, language
        self._noticed = set() if noticed is None else noticed

    def annotate(
        self, transcripts: Sequence[Transcript], recordings: Sequence[Recording | None]
    ) -> list[Transcript]:
        bare = [
            replace(
                item, entities=(), unannotated=frozenset(), repairs=0, language=self.language or item.language
            )
            for item in transcripts
        ]
        self._notice({item.language for item in bare if item.language and item.words} | self._foreign(bare))
        return [cut_at_speaker_changes(item) for item in self.tagger.tag(bare)]

    def prepare(self) -> Path | Sequence[Path]:
        return self.tagger.prepare() if hasattr(self.tagger, "prepare") else ()

    def _foreign(self, transcripts: Sequence[Transcript]) -> set[str]:
        """The language of the texts that name none, if it is plainly not one of the tagger's."""
        tokens = [token for item in transcripts if not item.language for token in item.tokens]
        # Names and numbers do not tell a language.
        words = [token for token in tokens if token.islower()]
        trained = [language_of(language).code for language in self.tagger.languages]
        text = " ".join(words)
        if len(words) < _FEWEST_WORDS or not trained:
            return set()
        return (
            {likeliest_language(text)}
            if all(is_in_another_language(text, code) for code in trained)
            else set()
        )

    def _notice(self, languages: set[str]) -> None:
        trained = self.tagger.languages
        for language in sorted(languages - self._noticed):
            self._noticed.add(language)
            if trained and language_of(language) not in map(language_of, trained):
                log.warning(
                    "the language is %s, but the tagger was trained for %s only: expect more errors",
                    language,
                    ", ".join(trained),
                )
