"""Finding names that are spelled out, and reading the name that the letters make."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from speechner.annotation.quaero import family
from speechner.annotation.transcript import Entity
from speechner.values.dictated import Piece, characters_of, stretches
from speechner.values.passage import ELECTRONIC_ADDRESS, Passage
from speechner.values.terms import folded, last_phrase, phrase_at, phrase_before

# How many terms before the letters the name itself, or a word such as "spelled", may be.
_REACH = 14
_LONGEST_NAME = 60
# A recogniser often misspells the name, which is why it is spelled out.
_LEAST_LIKENESS = 0.7


def with_doubles(run: Sequence[Piece]) -> list[Piece]:
    """With "deux L" as two letters and "un T" as one, among other letters and no other number.

    A few capitals that the recogniser joined, as in "DU, P, O, N, T", count as letters too.
    """
    counts = [piece.characters for piece in run if piece.is_number]
    if not set(counts) <= {"1", "2"} or (counts[1:] and "1" in counts):
        return list(run)
    is_spelling = sum(piece.spelled for piece in run) > 2
    pieces: list[Piece] = []
    for piece in run:
        if is_spelling and piece.characters.isalpha() and len(piece.characters) < 3:
            piece = replace(piece, spelled=True)
        last = pieces[-1] if pieces else piece
        if piece.spelled and last.is_number and (pieces[1:] or (is_spelling and last.characters == "2")):
            letters = piece.characters[0] * (int(pieces.pop().characters) - 1) + piece.characters
            piece = replace(last, characters=letters, stop=piece.stop, spelled=True, marked=True)
        pieces.append(piece)
    return pieces


def spelled_name(letters: Sequence[Piece]) -> str:
    return "".join(piece.sign + piece.characters for piece in letters).strip("-' /").title()


def find_spelled_names(passage: Passage, run: Sequence[Piece]) -> Iterator[Entity]:
    """The names spelled in one run, each with the name as it was said before, if the tagger missed that."""
    for stretch in stretches(run, spelled=True):
        letters = _without_stray_words(passage, stretch)
        if not 2 <= len(characters_of(letters)) <= _LONGEST_NAME:
            continue
        first, stop = letters[0].first, letters[-1].stop
        said = _said_before(passage, first, folded(characters_of(letters)))
        cue = last_phrase(passage.terms, first, passage.words.spelling_cues, _REACH)
        if not _is_name(passage, letters, announced=bool(cue), echoed=bool(said)):
            continue
        label, component = "pers.ind", (cue and passage.words.spelling_cues[cue[0]]) or "name.last"
        roots = passage.roots_over(*(said or (first, stop)))
        if roots and roots[0].label == "pers.ind":
            word = passage.span(*(said or (first, stop)))[1] - 1
            own = (child.label for child in roots[0].children if child.first <= word < child.stop)
            component = "name.first" if "name.first" in own else component
        elif roots and _is_place_or_firm(roots[0].label) and not _names_a_person(passage, first):
            label = "loc.oro" if roots[0].label == "loc.add.phys" else roots[0].label
            component = "name"
        elif said:
            yield passage.entity(label, *said, component)
        yield passage.entity(label, first, stop, component)


def _names_a_person(passage: Passage, index: int) -> bool:
    cues = [phrase for phrase, component in passage.words.spelling_cues.items() if component]
    cue = last_phrase(passage.terms, index, cues, _REACH)
    return bool(cue and passage.words.spelling_cues[cue[0]] != "name")


def _is_place_or_firm(label: str) -> bool:
    return family(label) in ("loc", "org") and label != ELECTRONIC_ADDRESS


def _without_stray_words(passage: Passage, letters: Sequence[Piece]) -> Sequence[Piece]:
    """Without the one-letter words around the letters, as in "il y a D U P O N T" or "L E E, I said"."""
    capitals = any(
        term.written.isupper() for piece in letters[1:] for term in passage.terms[piece.first : piece.stop]
    )

    def is_word(piece: Piece) -> bool:
        return not piece.marked and passage.text_at(piece.first) in passage.words.letter_words

    def is_lower(piece: Piece) -> bool:
        return capitals and is_word(piece) and passage.terms[piece.first].written.islower()

    first, stop = 0, len(letters)
    while first < stop and is_lower(letters[first]):
        first += 1
    while first < stop and is_lower(letters[stop - 1]):
        stop -= 1
    if stop - first > 1 and letters[first + 1].pause and not letters[first].marked:
        head = letters[first]
        mentions = passage.words.letter_mentions
        is_mentioned = phrase_before(passage.terms, head.first, mentions) or phrase_at(
            passage.terms, head.first, mentions
        )
        first += bool(is_mentioned and len(head.characters) == 1)
    if (
        len(characters_of(letters[first:stop])) > 2
        and is_word(last := letters[stop - 1])
        and passage.text_at(last.stop)[:1].isalpha()
    ):
        words = passage.words
        is_pronoun = (
            last.characters == "I" and passage.text_at(last.stop) not in words.conjunctions | words.links
        )
        stop -= bool(last.pause) and (is_pronoun or last.pause != letters[stop - 2].pause)
    return letters[first:stop]


def _is_name(passage: Passage, letters: Sequence[Piece], *, announced: bool, echoed: bool) -> bool:
    text = folded(characters_of(letters))
    marked = any(piece.marked for piece in letters)
    if not marked and all(passage.text_at(piece.first) in passage.words.letter_words for piece in letters):
        return echoed and len(text) > 2 and announced
    if len(letters) == 1 and "." in passage.text_at(letters[0].first):
        # An abbreviation, such as U.S.A.
        return len(text) > 3 and (echoed or announced)
    if echoed or (marked and len(letters) > 1 and (announced or len(text) > 2)):
        return True
    # Items of a list come in the order of the alphabet.
    if all(a < b for a, b in pairwise(text)) and not (announced and len(text) == 3 and text != "abc"):
        return False
    if not set(text) & set("aeiouy"):
        return False
    if announced:
        return len(text) >= 3
    first, stop = passage.span(letters[0].first, letters[-1].stop)
    is_acronym = len(text) < 6 and any(
        family(root.label) in ("org", "prod", "func", "event") and root.first <= first and stop <= root.stop
        for root in passage.roots_over(letters[0].first, letters[-1].stop)
    )
    return len(text) >= 4 and not is_acronym


def _said_before(passage: Passage, index: int, letters: str) -> tuple[int, int] | None:
    """The one to three terms before the letters that are most like them."""
    terms, words = passage.terms, passage.words
    common = passage.language.rules("common_words").COMMON if passage.language.package else frozenset()
    best, found = _LEAST_LIKENESS if len(letters) > 3 else 0.99, None
    for first in range(max(0, index - _REACH), index):
        for stop in range(first + 1, min(first + 3, index) + 1):
            last = terms[stop - 1]
            if len(last.text) < 2 or not last.text[0].isalpha():
                break
            if last.written.lower() in common or last.text in words.spelling_cues or last.text in words.links:
                continue
            said = "".join(char for term in terms[first:stop] for char in term.text if char.isalpha())
            likeness = SequenceMatcher(None, said, letters).ratio()
            if likeness > best:
                best, found = likeness, (first, stop)
    return found
