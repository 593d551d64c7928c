"""The language of a page, and its words."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from starlette.requests import Request

from speechner.export.pages.rendering import page_words
from speechner.languages.table import LANGUAGES, language_of

COOKIE = "speechner-language"
CODES = tuple(language.code for language in LANGUAGES)


@dataclass(frozen=True)
class Wording:
    """The app's words, with those that it shares with the review page."""

    language: str

    @classmethod
    def of(cls, request: Request) -> "Wording":
        """The language that the user picked, else the browser's first that the app has, else English."""
        preferred = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", "").lower())
        asked = (request.query_params.get("lang"), request.cookies.get(COOKIE), *preferred)
        return cls(next((code for code in asked if code and code in CODES), "en"))

    @cached_property
    def words(self) -> dict[str, str]:
        return page_words(self.language) | language_of(self.language).rules("app_words").APP_WORDS

    def __call__(self, key: str, **values: Any) -> str:
        """A text with a `|` has a form for no item, one for one item and one for more. page.js agrees."""
        forms = self.words[key].split("|")
        count = values.get("count", 0)
        shown = f"{count:,}".replace(",", self.words["thousands"])
        return forms[min(count, len(forms) - 1)].format(**values | {"count": shown})
