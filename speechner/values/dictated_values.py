"""The values of what is dictated: telephone numbers, addresses, identifiers and spelled names."""

import re
from collections.abc import Callable

from speechner.annotation.transcript import Entity
from speechner.values.addresses import address_value
from speechner.values.checks import is_card, is_iban, is_social
from speechner.values.dictated import Piece, characters_of, readings, whole_run
from speechner.values.identifiers import telephone_in
from speechner.values.passage import Passage
from speechner.values.spelled_names import spelled_name, with_doubles
from speechner.values.symbols import Value
from speechner.values.terms import phrase_at

_MOST_TERMS = 200


def _run(passage: Passage, entity: Entity) -> list[Piece]:
    first, stop = passage.terms_over(entity)
    return whole_run(passage.terms[first:stop], passage.words) if stop - first <= _MOST_TERMS else []


def _goes_on(passage: Passage, entity: Entity, is_more: Callable[[str], bool]) -> bool:
    """Whether more of the same is dictated close by, so that the entity may be a part, or be corrected."""
    first, stop = passage.terms_over(entity)
    for side in (range(first - 1, first - 4, -1), range(stop, stop + 5)):
        for index in side:
            text = passage.text_at(index)
            if is_more(text):
                return True
            if text not in passage.words.fillers | passage.words.corrections | {","}:
                break
    return False


def electronic_address_value(passage: Passage, entity: Entity) -> Value | None:
    run = _run(passage, entity)
    digits = characters_of(run)
    if not digits.lstrip("+").isdecimal():
        first, stop = passage.terms_over(entity)
        remarks = (phrase_at(passage.terms, at, passage.words.unspaced) for at in range(first, stop + 2))
        address = address_value(passage, first, stop, unspaced=any(remarks))
        return Value(address) if address else None
    if whole := telephone_in(passage, run):
        return Value(whole)
    regions = passage.words.regions
    # Short numbers of services, and North American ones without their area code.
    is_short = re.fullmatch(r"[1-9]\d{1,3}", digits) or (
        "US" in regions and re.fullmatch(r"[2-9]\d{6}", digits)
    )
    is_whole = is_short and readings(run) == [run] and not _goes_on(passage, entity, str.isdecimal)
    return Value(digits) if is_whole else None


def identifier_value(passage: Passage, entity: Entity) -> Value | None:
    """A number that has check digits has a value only if they are right."""
    meant = [characters_of(run) for run in readings(_run(passage, entity)) if run]
    for characters in meant:
        if entity.label == "id.iban" and characters[:2].isalpha():
            sure = is_iban(characters)
        elif entity.label == "id.card" and len(characters) > 12:
            sure = is_card(characters)
        elif entity.label == "id.social" and len(characters) == 15:
            sure = is_social(characters)
        else:
            sure = len(meant) == 1 and not _goes_on(passage, entity, str.isdecimal)
        if sure:
            return Value(characters)
    return None


def spelled_value(passage: Passage, entity: Entity) -> Value | None:
    meant = readings(with_doubles(_run(passage, entity)))
    letters = meant[0] if len(meant) == 1 else []
    if not letters or not all(piece.spelled for piece in letters):
        return None
    has_stops = "." in passage.transcript.words[entity.first].text
    are_initials = len(characters_of(letters)) < 3 + has_stops
    if are_initials and not (len(letters) > 1 and any(piece.marked for piece in letters)):
        return None
    words = passage.words.letter_words
    if _goes_on(passage, entity, lambda text: len(text) == 1 and text.isalpha() and text not in words):
        return None
    return Value(spelled_name(letters))
