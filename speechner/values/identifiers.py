"""Finding telephone numbers and identifiers, by their form, their check digits or the words before them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from speechner.annotation.quaero import family
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity
from speechner.values.checks import is_card, is_iban, is_social, is_telephone
from speechner.values.dictated import Piece, characters_of, readings, stretches
from speechner.values.passage import ELECTRONIC_ADDRESS, Passage
from speechner.values.terms import last_phrase

# How many terms back a cue may be, which leaves room for the end of a question and the start of its answer.
_CUE_REACH = 12
_MOST_PIECES = 40
_LONG_RUN = 8
_MOST_LETTERS = 6
_PLATE = re.compile(r"[A-Z]{2}[0-9]{3}[A-Z]{2}|[A-Z]{2}[0-9]{2}[A-Z]{3}")
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{4}[0-9]{7}[A-Z0-9]{0,19}|FR[0-9]{2}[A-Z0-9]{23}")
_BRITISH_POSTCODE = re.compile(r"[a-z]{2}[0-9]{2}\W+[0-9][a-z]{2}")
_YEAR = r"(?:1[0-9]|20)[0-9]{2}"
_DATES = re.compile(
    rf"{_YEAR}(?:\W+(?:{_YEAR}|[0-9]{{2}}))*|[0-3]?[0-9]\W+[0-3]?[0-9]\W+{_YEAR}|(?:19|20) [0-9]{{2}}\b.*"
)


def find_numbers(passage: Passage, run: Sequence[Piece]) -> Iterator[Entity]:
    """The telephone numbers and identifiers in one run of dictation."""
    run = _without_stray_words(passage, run)
    if sum(char.isdecimal() for char in characters_of(run)) < 2:
        return
    label, shortest = _cue(passage, run[0].first)
    if label == "none":
        # An address may go on with a telephone number, but a list of articles only looks like one.
        yield from (_entity(passage, kind, own) for kind, own in _by_form(passage, run, None, strict=True))
        return
    formed = list(_by_form(passage, run, label))
    yield from (_entity(passage, kind, own) for kind, own in formed)
    if formed:
        return
    if label and _answers_cue(passage, run, label, shortest):
        yield _entity(passage, label, run)
    elif _IBAN.fullmatch(characters_of(run)):
        yield _entity(passage, "id.iban", run)
    elif _is_long_code(run):
        yield _entity(passage, "id.number", run)
    elif _follows_the_word_number(passage, run):
        dialled = bool(re.fullmatch(r"(?:0[1-9]|\+)[0-9]{2,11}", characters_of(run)))
        yield _entity(passage, ELECTRONIC_ADDRESS if dialled else "id.number", run)
    else:
        for digits in stretches(run, spelled=False):
            if _is_long_number(passage, digits):
                tagged = {root.label for root in passage.roots_over(digits[0].first, digits[-1].stop)}
                dialled = ELECTRONIC_ADDRESS in tagged and len(characters_of(digits)) <= 12
                # A few letters beside it are its prefix or its key.
                is_code = (
                    not dialled and len(characters_of(run)) - len(characters_of(digits)) <= _MOST_LETTERS
                )
                yield _entity(
                    passage, ELECTRONIC_ADDRESS if dialled else "id.number", run if is_code else digits
                )


def _entity(passage: Passage, label: str, run: Sequence[Piece]) -> Entity:
    first = run[0].first
    # The bracket of an area code, as in (415) 555-0132.
    first -= passage.text_at(first - 1) == "(" and any(")" in piece.pause for piece in run)
    return passage.entity(label, first, run[-1].stop, "name" if label == ELECTRONIC_ADDRESS else None)


def _without_stray_words(passage: Passage, run: Sequence[Piece]) -> Sequence[Piece]:
    """Without the words at its ends that only look like pieces, such as the last one of "4471, I think"."""
    words = passage.words

    def is_word(piece: Piece) -> bool:
        term = passage.terms[piece.first]
        return piece.stop - piece.first == 1 and term.written.lower() in words.letter_words | words.articles

    first, stop = 0, len(run)
    while stop > 1 and is_word(last := run[stop - 1]) and passage.text_at(last.stop)[:1].isalpha():
        if not last.pause and (last.is_number or passage.terms[last.first].written == "A"):
            break
        stop -= 1
    while first < stop - 1 and not run[first].is_number and not run[first + 1].spelled:
        term = passage.terms[run[first].first]
        # The acronym of "la carte SIM, 89 33".
        before = passage.text_at(run[first].first - 1)
        is_noun = (
            len(term.text) > 2 and term.text.isalpha() and before.isalpha() and before not in words.links
        )
        if not (
            (is_noun and run[first + 1].pause)
            or term.text in words.number_words
            or (is_word(run[first]) and term.written != "A")
        ):
            break
        first += 1
    return run[first:stop]


def _cue(passage: Passage, index: int) -> tuple[str | None, int]:
    """The label that the words before a run announce, and how many characters the run then needs."""
    words, terms = passage.words, passage.terms
    found = last_phrase(terms, index, words.number_cues, _CUE_REACH)
    if not found:
        return None, 0
    phrase, end = found
    label = words.number_cues[phrase]
    between = [term.text for term in terms[end:index] if not is_punctuation(term.text)]
    allowed = words.links | words.fillers | words.number_words | {"°"}
    adjacent = all(text in allowed for text in between)
    numbered = any(term.text in words.number_words for term in terms[max(0, end - 5) : index])
    if label == "none":
        return (label if adjacent else None), 0
    if adjacent:
        return label, 3 if numbered else 5 if label == "id.reference" else 4
    if any(text.isdecimal() for text in between) or (label == "id.reference" and not numbered):
        return None, 0
    return label, 6


def _follows_the_word_number(passage: Passage, run: Sequence[Piece]) -> bool:
    """As in "le recommandé numéro 1A 204", or "le code du portail, c'est 45B12"."""
    words, index = passage.words, run[0].first
    found = last_phrase(passage.terms, index, words.number_words - words.corrections, _CUE_REACH)
    if not found or passage.text_at(found[1]) in words.not_numbered:
        return False
    between = [term.text for term in passage.terms[found[1] : index] if not is_punctuation(term.text)]
    if any(map(str.isdecimal, between)) or (between and between[-1] not in words.links | words.fillers):
        return False
    roots = passage.roots_over(run[0].first, run[-1].stop)
    if any(
        family(root.label) in ("time", "amount", "prod") or root.label == "loc.add.phys" for root in roots
    ):
        return False
    return _answers_cue(passage, run, "id.reference", 4)


def _answers_cue(passage: Passage, run: Sequence[Piece], label: str, shortest: int) -> bool:
    characters = characters_of(run)
    if label == ELECTRONIC_ADDRESS:
        shortest = 6
        if not characters.lstrip("+").isdecimal():
            return False
    if len(characters) < shortest or _is_quantity(passage, run):
        return False
    return shortest == 3 or not _DATES.fullmatch(_as_said(passage, run))


def _by_form(
    passage: Passage, run: Sequence[Piece], cue: str | None, *, strict: bool = False
) -> Iterator[tuple[str, Sequence[Piece]]]:
    """The parts of a run that have a known form. A part starts and ends at a pause or a change of kind."""
    if len(run) > _MOST_PIECES:
        return
    cuts = [0, *(at for at in range(1, len(run)) if _may_cut(passage, run, at, cue)), len(run)]
    done = 0
    for first in cuts:
        for stop in reversed(cuts):
            if not done <= first < stop or _leaves_digits(run, done, first, stop):
                continue
            if label := _form(passage, run[first:stop], cue, strict):
                yield label, run[first:stop]
                done = stop


def _may_cut(passage: Passage, run: Sequence[Piece], at: int, cue: str | None) -> bool:
    article = at == 1 and passage.terms[run[0].first].written.lower() in passage.words.articles
    change = run[at - 1].is_number != run[at].is_number and cue in (None, ELECTRONIC_ADDRESS)
    return bool(run[at].pause) or change or article


def _leaves_digits(run: Sequence[Piece], done: int, first: int, stop: int) -> bool:
    """Whether a part would be cut out of a longer number, whose other digits would then go unmasked."""
    inner = {piece.pause for piece in run[first + 1 : stop]}
    edges = [
        at for at in (first, stop) if done < at < len(run) and run[at - 1].is_number and run[at].is_number
    ]
    return any(run[at].corrects or (run[at].pause and run[at].pause in inner) for at in edges)


def _form(passage: Passage, run: Sequence[Piece], cue: str | None, strict: bool) -> str | None:
    characters = characters_of(run)
    if len(characters) < 7:
        return None
    if _IBAN.fullmatch(characters) and (cue == "id.iban" or characters[:2] == "FR" or is_iban(characters)):
        return "id.iban"
    if cue and cue != ELECTRONIC_ADDRESS:
        return None
    if (
        _PLATE.fullmatch(characters)
        and not strict
        and not _BRITISH_POSTCODE.fullmatch(_as_said(passage, run))
    ):
        return "id.plate"
    if not any(piece.is_number for piece in run) or (characters[0] not in "+0" and strict):
        return None
    said = _as_said(passage, run)
    if characters[0] != "0" and (_is_quantity(passage, run) or _DATES.fullmatch(said)):
        return None
    if is_social(characters, said):
        return "id.social"
    if is_card(characters):
        return "id.card"
    # Ten digits in any other grouping are seldom a North American number.
    grouped = (
        characters[0] in "+0" or cue or re.fullmatch(r"(?:1\W+)?\d{3}\W+\d{3}\W+\d{4}|[\d\W]{19,}", said)
    )
    return ELECTRONIC_ADDRESS if grouped and not _is_count(run) and telephone_in(passage, run) else None


def telephone_in(passage: Passage, run: Sequence[Piece]) -> str | None:
    """The digits of the whole telephone number that a run gives, if it gives one."""
    meant = map(characters_of, readings(run))
    return next((digits for digits in meant if is_telephone(digits, passage.words.regions)), None)


def _as_said(passage: Passage, run: Sequence[Piece]) -> str:
    """Its terms and punctuation, with a comma in place of each hesitation."""
    said: list[str] = []
    for piece in run:
        if said:
            said += [","] if piece.resumes else filter(None, (piece.pause, piece.sign.strip()))
        said += (term.text for term in passage.terms[piece.first : piece.stop])
    return " ".join(said)


def _is_quantity(passage: Passage, run: Sequence[Piece]) -> bool:
    """Whether it is one number, perhaps in groups of three digits, with a unit or an object."""
    if not re.fullmatch(r"(?:\+ |plus )?[1-9]\d*(?: \d{3})*", _as_said(passage, run)):
        return False
    roots = passage.roots_over(run[0].first, run[-1].stop)
    first, stop = passage.span(run[0].first, run[-1].stop)
    return passage.text_at(run[0].first - 1) in ("$", "£", "€") or any(
        child.label in ("unit", "object") and not first <= child.first < stop
        for root in roots
        if root.label == "amount"
        for child in root.children
    )


def _is_count(run: Sequence[Piece]) -> bool:
    """Whether it counts up or down in even steps, as in "ten, twenty, thirty, forty"."""
    if len(run) < 3 or not all(piece.is_number and len(piece.characters) < 10 for piece in run):
        return False
    steps = {int(after.characters) - int(before.characters) for before, after in pairwise(run)}
    return len(steps) == 1 and steps != {0}


def _is_long_code(run: Sequence[Piece]) -> bool:
    """Whether it is one written word of letters and many digits, such as a tracking number."""
    return len(run) == 1 and not run[0].is_number and sum(map(str.isdecimal, run[0].characters)) >= _LONG_RUN


def _is_long_number(passage: Passage, run: Sequence[Piece]) -> bool:
    characters, said = characters_of(run), _as_said(passage, run)
    one_by_one = len(run) >= 6 and all(len(piece.characters.lstrip("0")) <= 1 for piece in run)
    if len(characters) < _LONG_RUN and not one_by_one:
        return False
    if _DATES.fullmatch(said) or _is_count(run) or _is_quantity(passage, run):
        return False
    if characters[0] == "0" and len(characters) > _LONG_RUN:
        return True
    if len(run) == 2 and run[1].resumes:
        return False
    roots = passage.roots_over(run[0].first, run[-1].stop)
    if ELECTRONIC_ADDRESS in {root.label for root in roots}:
        return True
    is_round = all(piece.characters.endswith("00") for piece in run[1:] or run)
    after = run[-1].stop
    is_list = passage.text_at(after) in passage.words.conjunctions and passage.text_at(after + 1).isdecimal()
    # Scores, ranges, ratios and the numbers of laws.
    is_figures = re.search(r"/|\b\d{1,2}-\d{1,2} ,|^\d{1,3}(?:\.\d{3})+$|^\d+ [-–.,] \d+$", said)
    explained = len(characters) < 12 and any(
        family(root.label) in ("time", "prod", "amount") or root.label == "loc.add.phys" for root in roots
    )
    return not (is_round or is_list or is_figures or (explained and not one_by_one))
