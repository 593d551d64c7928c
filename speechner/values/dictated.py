"""Reading dictation: runs of digits and letters, through the commas and hesitations between them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from speechner.languages.dictation import Dictation
from speechner.languages.table import word_set
from speechner.values.terms import Term, folded, phrase_at

_RADIO_ALPHABET = word_set(
    """
    alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett juliette kilo lima mike
    november oscar papa quebec romeo sierra tango uniform victor whisky whiskey x-ray yankee zulu zoulou
    """
)
_PAUSES = word_set(", . ... … ; ( ) - – /")
_LONGEST_GAP = 7
_FEWEST_SOUNDS = 4
_DIGITS = re.compile(r"[0-9]+(?:-[0-9]+)*|[0-9]+(?:\.[0-9]{1,4}){2,}")
_LETTERS = re.compile(r"[^\W\d_](?:-[^\W\d_])+|(?:[^\W\d_]\.-?){2,}")
# With a doubled letter, as in `P-E-2-R-I-N` or `C-A-double-R`.
_DOUBLED = re.compile(r"(?:2-?|(?:deux|double)-)([^\W\d_])(?![^-])")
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
    It `resumes` after a hesitation or a remark, and `corrects` after a word such as "sorry".
    """

    characters: str
    first: int
    stop: int
    spelled: bool = False
    marked: bool = False
    pause: str = ""
    sign: str = ""
    resumes: bool = False
    corrects: bool = False

    @property
    def is_number(self) -> bool:
        return self.characters.lstrip("+").isdecimal()


def characters_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece.characters for piece in pieces)


def readings(run: Sequence[Piece]) -> list[Sequence[Piece]]:
    """What the speaker may have meant: all that was said, or that without false starts and echoes."""
    found = [] if any(piece.corrects for piece in run) else [run]
    echoes = [
        rank > 0 and piece.resumes and piece.characters == run[rank - 1].characters
        for rank, piece in enumerate(run)
    ]
    rest = [piece for piece, is_echo in zip(run, echoes, strict=True) if not is_echo]
    start = max((rank for rank, piece in enumerate(rest) if piece.corrects), default=0)
    # Nothing says how much a correction takes back, unless the speaker starts again.
    if (start or any(echoes)) and rest[start].characters == rest[0].characters:
        found.append(rest[start:])
    return found


def runs_of(terms: Sequence[Term], words: Dictation) -> Iterator[list[Piece]]:
    """Each longest series of pieces that only pauses and hesitations separate."""
    index = 0
    while index < len(terms):
        piece = piece_at(terms, index, words)
        run = []
        while piece:
            run.append(piece)
            piece = _next_piece(terms, piece.stop, words) or _last_group(terms, run, words)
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
    resumes = corrects = False
    for _ in range(_LONGEST_GAP):
        if index >= len(terms):
            break
        said = phrase_at(terms, index, words.signs)
        if said and words.signs[said[0]] in "-' /":
            sign, index = words.signs[said[0]], said[1]
        elif said and words.signs[said[0]] == "." and _is_between_groups(terms, index, said[0]):
            index = said[1]
        elif piece := piece_at(terms, index, words):
            found = replace(piece, pause=pause, sign=sign, resumes=resumes or corrects, corrects=corrects)
            return None if piece.characters[0] == "+" else found
        elif terms[index].text in _PAUSES:
            pause, index = pause + terms[index].text, index + 1
        elif filler := phrase_at(terms, index, words.fillers):
            resumes, index = True, filler[1]
        elif correction := phrase_at(terms, index, words.corrections):
            corrects, index = True, correction[1]
            # "No E at the end".
            if correction[0] in words.letter_mentions and any(map(_is_letter, terms[index : index + 1])):
                break
        else:
            break
    return None


def _is_between_groups(terms: Sequence[Term], index: int, point: str) -> bool:
    """Whether a spoken point is one of several between numbers, and so marks no decimals."""
    return any(
        at > 0
        and terms[at].text == point
        and terms[at - 1].text.isdecimal()
        and terms[at + 1].text.isdecimal()
        for at in (index - 2, index + 2)
        if at + 1 < len(terms)
    )


def _last_group(terms: Sequence[Term], run: Sequence[Piece], words: Dictation) -> Piece | None:
    """The end of "06 45 78 12 et 90"."""
    index = run[-1].stop
    if len(run) != 4 or index >= len(terms) or terms[index].text not in words.conjunctions:
        return None
    piece = _plain_piece(terms, index + 1, words)
    return piece if piece and re.fullmatch(r"0\d{9}", characters_of([*run, piece])) else None


def piece_at(terms: Sequence[Term], index: int, words: Dictation) -> Piece | None:
    """The digits or letters that start at a term, with what repeats, accents or illustrates them."""
    if name := phrase_at(terms, index, words.letter_names):
        return _with_remarks(Piece(words.letter_names[name[0]], index, name[1], True, True), terms, words)
    if prefix := phrase_at(terms, index, words.letter_prefixes):
        piece = _plain_piece(terms, prefix[1], words)
        if piece and piece.spelled and len(piece.characters) == 1:
            return replace(piece, first=index)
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
    # The end of `Hollis's`, where a name ends before it.
    if text == "s" and term.glued and index and terms[index - 1].text == "'":
        return None
    # The tokeniser leaves its full stop on an M, which may stand for "monsieur".
    if _is_letter(term) or (text == "m." and all(map(_is_letter, terms[stop : stop + 1]))):
        return _with_remarks(Piece(term.written[0].upper(), index, stop, spelled=True), terms, words)
    letters = _DOUBLED.sub(r"\1-\1", term.written.lower()) if text.count("-") > 2 else term.written
    if _LETTERS.fullmatch(letters):
        return Piece(re.sub(r"[-.]", "", letters.upper()), index, stop, spelled=True)
    if term.written.lower() in words.letter_sounds and _is_among_letters(terms, index, words):
        return Piece(words.letter_sounds[term.written.lower()], index, stop, spelled=True)
    if text in _RADIO_ALPHABET:
        around = [other.text for other in terms[max(0, index - 2) : index + 3]]
        if sum(other in _RADIO_ALPHABET for other in around) > 1:
            return Piece(text[0].upper(), index, stop, spelled=True)
    if not term.spoken and _CODE.fullmatch(text) and not _NOT_A_CODE.fullmatch(text):
        return Piece(text.upper().replace("-", ""), index, stop)
    if len(text) <= 4 and text.isalpha() and term.written.isupper() and text not in words.fillers:
        return None if text in words.number_cues or len(text) == 1 else Piece(text.upper(), index, stop)
    return None


def _is_letter(term: Term) -> bool:
    return len(term.text) == 1 and term.text.isalpha() and term.written not in "àÀ"


def _is_among_letters(terms: Sequence[Term], index: int, words: Dictation) -> bool:
    """Whether a letter's sound is in a row of letters that cannot be words, as "oh I see you are" can."""

    def is_part(term: Term) -> bool:
        written = term.written.lower()
        return (
            _is_letter(term) or written in words.letter_sounds or written == "," or written in words.repeats
        )

    reach = 2 * _FEWEST_SOUNDS
    sides = terms[max(0, index - reach) : index][::-1], terms[index : index + reach]
    row = [term.written.lower() for side in sides for term in takewhile(is_part, side) if term.text != ","]
    plain = [
        text for text in row if len(text) > 1 and text not in words.word_sounds and text not in words.repeats
    ]
    return len(row) >= _FEWEST_SOUNDS and bool(plain)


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
    link = phrase_at(terms, after, words.examples) or phrase_at(terms, letter.stop, words.name_examples)
    if link and link[1] < len(terms):
        example = terms[link[1]]
        is_word = example.text not in words.links and (link[0] in words.examples or example.written.istitle())
        # "Comme les skis" is no example of L.
        is_article = len(example.text) < 4 and after > letter.stop and example.written.islower()
        if is_word and not is_article and example.text.startswith(folded(letter.characters)[0]):
            letter = replace(letter, stop=link[1] + 1, marked=True)
    after = letter.stop + (letter.stop < len(terms) and terms[letter.stop].text == ",")
    repeat = phrase_at(terms, after, words.repeats_after)
    # "Deux fois L" repeats the letter after it.
    if repeat and not any(map(_is_letter, terms[repeat[1] : repeat[1] + 1])):
        return replace(letter, characters=letter.characters * words.repeats_after[repeat[0]], stop=repeat[1])
    return letter
