"""Reading dictation: runs of digits and letters, through the commas and hesitations between them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from speechner.languages.dictation import Dictation
from speechner.languages.table import word_set
from speechner.values.terms import Term, phrase_at

_RADIO_ALPHABET = word_set(
    """
    alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett juliette kilo lima mike
    november oscar papa quebec romeo sierra tango uniform victor whisky whiskey x-ray yankee zulu zoulou
    """
)
_PAUSES = word_set(", . ... … ; ( ) - – /")
_LONGEST_GAP = 5
_DIGITS = re.compile(r"[0-9]+(?:-[0-9]+)*|[0-9]+(?:\.[0-9]{1,4}){2,}")
_LETTERS = re.compile(r"[^\W\d_](?:-[^\W\d_])+|(?:[^\W\d_]\.-?){2,}")
_CODE = re.compile(r"(?=.*[0-9])[a-z0-9]+(?:-[a-z0-9]+)*")
# An hour, an ordinal, a decade or a number with its unit.
_NOT_A_CODE = re.compile(
    r"[0-9]{1,2}h[0-9]{0,2}|[0-9]+(?:e|er|ere|eme|st|nd|rd|th|s|am|pm|km|kg)|.*-[a-z]{4,}.*"
)


@dataclass(frozen=True, slots=True)
class Piece:
    """The characters that the terms `first` to `stop` (excluded) dictate.

    `spelled` letters were said one by one. `marked` ones can be nothing else, as in "B as in Bravo".
    `pause` is the punctuation before the piece, and `sign` a hyphen, apostrophe or space dictated there.
    """

    characters: str
    first: int
    stop: int
    spelled: bool = False
    marked: bool = False
    pause: str = ""
    sign: str = ""

    @property
    def is_number(self) -> bool:
        return self.characters.lstrip("+").isdecimal()


def characters_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece.characters for piece in pieces)


def runs_of(terms: Sequence[Term], words: Dictation) -> Iterator[list[Piece]]:
    """Each longest series of pieces that only pauses and hesitations separate."""
    index = 0
    while index < len(terms):
        piece = piece_at(terms, index, words)
        run = []
        while piece:
            run.append(piece)
            piece = _next_piece(terms, piece.stop, words)
        if run:
            yield run
        index = run[-1].stop if run else index + 1


def stretches(run: Sequence[Piece], *, spelled: bool) -> list[list[Piece]]:
    """The parts of a run that hold only spelled letters, or else only digits."""
    groups = groupby(run, key=lambda piece: piece.spelled if spelled else piece.is_number)
    return [list(group) for wanted, group in groups if wanted]


def whole_run(terms: Sequence[Term], words: Dictation) -> list[Piece]:
    """The run that all these terms dictate, or none if other words are among them."""
    run = next(runs_of(terms, words), [])
    outside = [*terms[: run[0].first], *terms[run[-1].stop :]] if run else []
    return run if all(term.text in _PAUSES for term in outside) else []


def _next_piece(terms: Sequence[Term], index: int, words: Dictation) -> Piece | None:
    pause = sign = ""
    for _ in range(_LONGEST_GAP):
        if index >= len(terms):
            break
        said = phrase_at(terms, index, words.signs)
        if said and words.signs[said[0]] in "-' /":
            sign, index = words.signs[said[0]], said[1]
        elif piece := piece_at(terms, index, words):
            return None if piece.characters[0] == "+" else replace(piece, pause=pause, sign=sign)
        elif terms[index].text in _PAUSES:
            pause, index = pause + terms[index].text, index + 1
        elif filler := phrase_at(terms, index, words.fillers):
            index = filler[1]
        else:
            break
    return None


def piece_at(terms: Sequence[Term], index: int, words: Dictation) -> Piece | None:
    """The digits or letters that start at a term, with what repeats, accents or illustrates them."""
    if name := phrase_at(terms, index, words.letter_names):
        return _with_remarks(Piece(words.letter_names[name[0]], index, name[1], True, True), terms, words)
    if repeat := phrase_at(terms, index, words.repeats):
        piece = _plain_piece(terms, repeat[1], words, expected=True)
        if piece and piece.is_number:
            # "Double five six" repeats only the five, and "double zero seven" only the zero.
            unit = "0" if piece.characters[0] == "0" else piece.characters
            repeated = unit * (words.repeats[repeat[0]] - 1) + piece.characters
            return replace(piece, characters=repeated, first=index)
        if piece and len(piece.characters) == 1:
            return replace(piece, characters=piece.characters * words.repeats[repeat[0]], first=index)
    text = terms[index].text
    if (text == "+" or words.signs.get(text) == "+") and index + 1 < len(terms):
        piece = _plain_piece(terms, index + 1, words)
        if piece and piece.is_number and piece.characters[0] != "0":
            return replace(piece, characters=f"+{piece.characters}", first=index)
    return _plain_piece(terms, index, words)


def _plain_piece(terms: Sequence[Term], index: int, words: Dictation, expected: bool = False) -> Piece | None:
    if index >= len(terms):
        return None
    term = terms[index]
    text, stop = term.text, index + 1
    if _DIGITS.fullmatch(text):
        return Piece(re.sub(r"\D", "", text), index, stop)
    if text in words.zeros and _is_zero(terms, index, words, expected):
        return Piece("0", index, stop)
    if len(text) == 1 and text.isalpha() and term.written not in "àÀ":
        return _with_remarks(Piece(term.written.upper(), index, stop, spelled=True), terms, words)
    if _LETTERS.fullmatch(text):
        return Piece(re.sub(r"[-.]", "", term.written.upper()), index, stop, spelled=True)
    if text in _RADIO_ALPHABET:
        around = [other.text for other in terms[max(0, index - 2) : index + 3]]
        if sum(other in _RADIO_ALPHABET for other in around) > 1:
            return Piece(text[0].upper(), index, stop, spelled=True)
    if not term.spoken and _CODE.fullmatch(text) and not _NOT_A_CODE.fullmatch(text):
        return Piece(text.upper().replace("-", ""), index, stop)
    if len(text) <= 4 and text.isalpha() and term.written.isupper() and text not in words.fillers:
        return None if text in words.number_cues or len(text) == 1 else Piece(text.upper(), index, stop)
    return None


def _is_zero(terms: Sequence[Term], index: int, words: Dictation, expected: bool) -> bool:
    """Whether "oh" is a digit here: it is among digits, but not in "oh, five of them"."""
    before, after = (terms[at].text if 0 <= at < len(terms) else "" for at in (index - 1, index + 1))
    if before == "," and index > 1:
        before = terms[index - 2].text
    if len(terms[index].text) == 1 and any(len(text) == 1 and text.isalpha() for text in (before, after)):
        return False
    if expected and len(terms[index].text) == 1:
        return after.isdecimal()
    return expected or any(text.isdecimal() or text in words.zeros for text in (before, after))


def _with_remarks(letter: Piece, terms: Sequence[Term], words: Dictation) -> Piece:
    if accent := phrase_at(terms, letter.stop, words.accents):
        accented = unicodedata.normalize("NFC", letter.characters + words.accents[accent[0]])
        letter = replace(letter, characters=accented, stop=accent[1], marked=True)
    after = letter.stop + (letter.stop < len(terms) and terms[letter.stop].text == ",")
    example = phrase_at(terms, after, words.examples)
    if example and example[1] < len(terms):
        initial = unicodedata.normalize("NFD", letter.characters)[0].lower()
        if terms[example[1]].text.startswith(initial):
            return replace(letter, stop=example[1] + 1, marked=True)
    return letter
