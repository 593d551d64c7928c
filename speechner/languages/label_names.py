"""Labels in words, for readers who do not know the Quaero codes."""

from speechner.languages.table import language_of

_FALLBACK_LANGUAGE = "en"
# The labels of other common tag sets, and the Quaero label that has the same name in words.
_EQUIVALENTS = {"per": "pers", "person": "pers", "location": "loc", "organization": "org", "product": "prod"}


def reading_language(language: str | None) -> str:
    """The code of the language in which to write about a result: its own if that has rules, else English."""
    own = language_of(language)
    return own.code if own.package else _FALLBACK_LANGUAGE


def label_name(label: str, language: str | None = None) -> str:
    """A label in words, such as `Ville` or `Town` for `loc.adm.town`.

    Args:
        label: A type, a component, or a family such as `loc`.
        language: The result's language. No language means French, and one that has no rules means English.

    Returns:
        The name, which starts with a capital. A label that the table lacks is returned as it is.
    """
    names: dict[str, str] = language_of(reading_language(language)).rules("labels").LABEL_NAMES
    return names.get(_EQUIVALENTS.get(label.lower(), label.lower()), label)
