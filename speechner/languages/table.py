"""The one place that parses a language's name, and says what speechner knows of that language."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from speechner.storage.locations import PACKAGE

DEFAULT_LANGUAGE = "fr"


@dataclass(frozen=True)
class Language:
    """`package` is the folder of `speechner.languages` that holds its rules, or None if it has none.

    `tagger` is the shipped model that tags it when the user names no other.
    """

    code: str
    other_names: tuple[str, ...] = ()
    package: str | None = None
    tagger: Path = PACKAGE / "models" / "french"

    def rules(self, topic: str) -> ModuleType:
        """The module of its package for a topic, such as `spoken` or `common_words`."""
        return import_module(f"speechner.languages.{self.package}.{topic}")


LANGUAGES = (
    Language("fr", ("fra", "fre", "french", "français", "francais"), "french"),
    Language("en", ("eng", "english", "anglais"), "english"),
)
_BY_NAME = {name: language for language in LANGUAGES for name in (language.code, *language.other_names)}


def language_of(name: str | None) -> Language:
    """The language of a code, a regional tag or a name, such as `fr`, `fr-CA` or `French`.

    No name means the default language. One that the table lacks keeps its code, and has no rules.
    """
    code = re.split("[-_]", (name or "").strip().lower())[0] or DEFAULT_LANGUAGE
    return _BY_NAME.get(code) or Language(code)


def language_tag(name: str) -> str:
    """The name as results write it: `French` becomes `fr`, and a regional tag keeps its region."""
    return language.code if (language := _BY_NAME.get(name.strip().lower())) else name


def word_set(text: str) -> frozenset[str]:
    """A list of words for a language's rules, written with spaces between them."""
    return frozenset(text.split())
