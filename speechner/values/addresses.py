"""Finding and reading e-mail addresses and handles, whether they are written or said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from speechner.annotation.transcript import Entity
from speechner.languages.dictation import Dictation
from speechner.languages.table import word_set
from speechner.values.dictated import piece_at
from speechner.values.passage import ELECTRONIC_ADDRESS, Passage
from speechner.values.terms import Term, last_phrase, phrase_at

_MAIL = re.compile(r"[a-z0-9_+-]+(?:\.[a-z0-9_+-]+)*@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}")
_SITE = re.compile(r"(?:https?://)?[a-z0-9-]+(?:\.[a-z0-9-]+)*\.([a-z]{2,})(?:/\S*)?")
_ENDINGS = word_set("com org net edu gov info io eu fr be ch ca lu uk us ie au nz de es it nl ma example")
_PROVIDERS = word_set(
    "gmail hotmail yahoo outlook icloud aol protonmail proton gmx orange wanadoo free sfr laposte live"
)
_REACH = 24
_MOST_LOOSE_WORDS = 3


@dataclass(frozen=True, slots=True)
class _Part:
    """A `word`, some `letters` or digits, a `sign`, a doubtful `at`, or a `break`, over some terms."""

    kind: str
    text: str
    first: int
    stop: int

    @property
    def is_text(self) -> bool:
        return self.kind in ("word", "letters")


def _parts(terms: Sequence[Term], first: int, stop: int, words: Dictation) -> list[_Part]:
    """Commas and hesitations are left out."""
    parts, index = [], first
    while index < stop:
        term, end = terms[index], index + 1
        if sign := phrase_at(terms, index, words.signs):
            text, end = words.signs[sign[0]], sign[1]
            kind = "sign" if text in "@._-/" else "break"
        elif term.text in words.doubtful_at:
            kind, text = "at", "@"
        elif remark := phrase_at(terms, index, words.unspaced):
            kind, text, end = "", "", remark[1]
        elif term.text == "," or term.text in words.fillers:
            kind, text = "", ""
        elif term.text in ("@", "_") or (term.text in ".-/" and end < len(terms) and terms[end].glued):
            kind, text = "sign", term.text
        elif (piece := piece_at(terms, index, words)) and (piece.spelled or piece.is_number):
            kind, text, end = "letters", piece.characters.lower(), piece.stop
        else:
            is_word = re.fullmatch(r"\w[\w.@+/:-]*", term.text) and term.text != "a"
            kind, text = "word" if is_word else "break", term.text
        if kind:
            parts.append(_Part(kind, text, index, end))
        index = end
    return parts


def address_value(terms: Sequence[Term], words: Dictation, *, unspaced: bool) -> str | None:
    """The e-mail address, site or handle that all these terms give, if its spelling is certain.

    `unspaced` means that the speaker said that its words are joined.
    """
    if len(terms) == 1 and "://" in terms[0].text:
        return terms[0].written
    parts = _parts(terms, 0, len(terms), words)
    if any(part.kind == "break" for part in parts):
        return None
    text = "".join(part.text for part in parts)
    # Nothing says whether two words in a row are joined, or have a sign between them that was not said.
    loose = any(a.kind == b.kind == "word" for a, b in pairwise(parts))
    if loose and not unspaced:
        return None
    site = _SITE.fullmatch(text)
    is_handle = re.fullmatch(r"@[a-z0-9_]+|[a-z0-9]+(?:_[a-z0-9]+)+", text)
    return text if _MAIL.fullmatch(text) or is_handle or (site and site[1] in _ENDINGS) else None


def find_addresses(passage: Passage) -> Iterator[Entity]:
    terms, words = passage.terms, passage.words
    anchors = (
        {phrase for phrase, sign in words.signs.items() if sign in "@_"} | words.doubtful_at | {"@", "_"}
    )
    done = 0
    for index, term in enumerate(terms):
        if index < done:
            continue
        span = None
        if _MAIL.fullmatch(term.text) or phrase_at(terms, index, anchors):
            parts = _parts(terms, max(done, index - _REACH), min(len(terms), index + _REACH), words)
            at = next((rank for rank, part in enumerate(parts) if part.first == index), None)
            span = None if at is None else _around(passage, parts, at)
        elif term.text in words.handle_cues:
            span = _announced_handle(passage, index + 1)
        if span:
            done = span[1]
            yield passage.entity(ELECTRONIC_ADDRESS, *span)


def _around(passage: Passage, parts: Sequence[_Part], at: int) -> tuple[int, int] | None:
    """The terms of the address or handle that holds an `@` or an underscore."""
    anchor = parts[at]
    first, last = _start(passage, parts, at), _end(passage, parts, at)
    if anchor.kind == "word":
        joined = at > 1 and parts[at - 1].kind == "sign"
        return parts[first if joined else at].first, anchor.stop
    after = "".join(part.text for part in parts[at + 1 : last + 1])
    if anchor.text == "_":
        if any(part.text == "@" for part in parts[at : last + 2]) and _is_domain(parts, at, last, passage):
            return None
        if first == at or last == at:
            return None
        # A handle often ends with a number: "lili underscore du 93".
        return parts[first].first, parts[last].stop
    site = _SITE.fullmatch(after)
    provider = at < last and parts[at + 1].text in _PROVIDERS
    if anchor.kind == "at":
        announced = last_phrase(passage.terms, anchor.first, passage.words.mail_cues, _REACH)
        signed = any(part.kind == "sign" for part in parts[first:at])
        if first == at or not (site and site[1] in _ENDINGS and (provider or announced or signed)):
            return None
    elif last == at:
        return None
    elif not (site or provider):
        # With no domain, it is a handle, unless the sign itself is being talked about.
        if parts[at + 1].kind == "word" and _is_ordinary(passage, parts[at + 1]):
            return None
        if passage.terms[anchor.first].glued and passage.text_at(anchor.first - 1).isalnum():
            return None
        first = at
    return parts[first].first, parts[last].stop


def _is_domain(parts: Sequence[_Part], at: int, last: int, passage: Passage) -> bool:
    """Whether an e-mail address goes on after this underscore, and so will be found from its `@`."""
    sign = next(rank for rank in range(at, last + 2) if parts[rank].text == "@")
    return _around(passage, parts, sign) is not None


def _is_ordinary(passage: Passage, part: _Part) -> bool:
    words, language = passage.words, passage.language
    common = language.rules("common_words").COMMON if language.package else ()
    written = passage.terms[part.first].written.lower()
    return written in common or any(
        part.text in own for own in (words.links, words.mail_cues, words.handle_cues)
    )


def _start(passage: Passage, parts: Sequence[_Part], at: int) -> int:
    """The first part of the name before a sign."""
    first = at
    while first > 0:
        part, following = parts[first - 1], parts[first]
        if part.kind == "sign" and part.text != "@" and first > 1 and parts[first - 2].is_text:
            first -= 2
        elif not part.is_text or (part.kind == "word" and _is_ordinary(passage, part)):
            break
        elif first == at or (
            following.kind == "letters" and (part.kind == "letters" or following.text.isdecimal())
        ):
            first -= 1
        else:
            break
    # Loose words belong to it if they are all that follows the words that announce it.
    loose = first
    while first < at and loose > max(0, first - _MOST_LOOSE_WORDS) and parts[loose - 1].kind == "word":
        if _is_ordinary(passage, parts[loose - 1]):
            return loose if parts[loose - 1].text in passage.words.links else first
        if parts[loose - 1].stop != parts[loose].first:
            break
        loose -= 1
    return first


def _end(passage: Passage, parts: Sequence[_Part], at: int) -> int:
    """The last part of the domain or handle after a sign."""
    last = at
    while last + 1 < len(parts):
        part, following = parts[last], parts[last + 1]
        ahead = parts[last + 2 : last + 4]
        if following.kind == "sign" and following.text != "@" and ahead and ahead[0].is_text:
            last += 2
        elif not following.is_text or (last > at + 1 and part.text in _ENDINGS):
            break
        elif (
            last == at
            or (following.kind == "letters" and part.stop == following.first and following.text.isdecimal())
            or part.kind == following.kind == "letters"
            or (len(ahead) == 2 and ahead[0].text == "." and ahead[1].text in _ENDINGS)
        ):
            last += 1
        else:
            break
    return last


def _announced_handle(passage: Passage, index: int) -> tuple[int, int] | None:
    """A handle with a digit or a full stop in it, straight after words such as "my username is"."""
    start = index
    while index < start + 4 and (passage.text_at(index) in passage.words.links | {",", ":"}):
        index += 1
    parts = _parts(passage.terms, index, min(len(passage.terms), index + _REACH), passage.words)
    if index == start or not parts or parts[0].kind != "word" or _is_ordinary(passage, parts[0]):
        return None
    own = parts[: _end(passage, [parts[0], *parts], 0)]
    text = "".join(part.text for part in own)
    goes_on = len(own) < len(parts) and parts[len(own)].text == "@"
    is_handle = re.fullmatch(r"[a-z]{3,}[\w.-]*", text) and re.search(r"[0-9._]", text)
    return (index, own[-1].stop) if is_handle and not goes_on else None
