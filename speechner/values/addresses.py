"""Finding and reading e-mail addresses and handles, whether they are written or said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, takewhile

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
# An e-mail address whose sign the recogniser wrote as a full stop.
_LOST_AT = re.compile(rf"(?!www\.)[\w.-]+\.(?:{'|'.join(sorted(_PROVIDERS))})\.[a-z.]{{2,6}}")
_REACH = 32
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
    parts, index = list[_Part](), first
    while index < stop:
        term, end = terms[index], index + 1
        if sign := phrase_at(terms, index, words.signs):
            text, end = words.signs[sign[0]], sign[1]
            kind = "sign" if text in "@._-/" else "break"
        elif term.written.lower() in words.doubtful_at:
            kind, text = "at", "@"
        elif remark := phrase_at(terms, index, words.unspaced):
            kind, text, end = "", "", remark[1]
        elif term.text == "," or term.text in words.fillers or _is_stop_before_at(terms, index, words):
            kind, text = "", ""
        elif term.text in ("@", "_") or (term.text in ".-/" and _is_inner_sign(terms, index)):
            kind, text = "sign", term.text
        elif (piece := piece_at(terms, index, words)) and (piece.spelled or piece.is_number):
            kind, text, end = "letters", piece.characters.lower(), piece.stop
        else:
            is_word = re.fullmatch(r"\w[\w.@+/:-]*", term.text) and term.text != "a"
            kind, text = "word" if is_word else "break", _with_at_sign(term.text, words)
        # A recogniser may put full stops around the word for the sign: `anne.arobase.free.fr`.
        is_stray = term.text == "." and parts and parts[-1].text[-1:] == "@"
        if kind and not is_stray:
            parts.append(_Part(kind, text, index, end))
        index = end
    return parts


def _is_inner_sign(terms: Sequence[Term], index: int) -> bool:
    """Whether it touches the next word, or is the stop of an initial, as in "J. Patel"."""
    if index + 1 == len(terms):
        return False
    follows_initial = index > 0 and len(terms[index - 1].text) == 1 and terms[index - 1].written.isupper()
    return terms[index + 1].glued or (
        follows_initial and terms[index].glued and len(terms[index + 1].text) > 1
    )


def _is_stop_before_at(terms: Sequence[Term], index: int, words: Dictation) -> bool:
    sign = terms[index].text == "." and phrase_at(terms, index + 1, words.signs)
    return bool(sign and words.signs[sign[0]] == "@")


@cache
def _at_words(words: Dictation) -> re.Pattern[str]:
    names = sorted((name for name, sign in words.signs.items() if sign == "@"), key=len, reverse=True)
    return re.compile(rf"(?<=\w)-?(?:{'|'.join([*names, '-at-'])})-?(?=\w)")


def _with_at_sign(text: str, words: Dictation) -> str:
    """`roy@free` for `roy-arobase-free`."""
    return _at_words(words).sub("@", text, 1)


def address_value(passage: Passage, first: int, stop: int, *, unspaced: bool) -> str | None:
    """The e-mail address, site or handle that these terms give, if its spelling is certain.

    `unspaced` means that the speaker said that its words are joined.
    """
    if stop - first == 1 and "://" in passage.text_at(first):
        return passage.terms[first].written
    parts = _without_spelled_words(_parts(passage.terms, first, stop, passage.words))
    if any(part.kind == "break" for part in parts):
        return None
    text = re.sub(r"^3w\.", "www.", "".join(part.text for part in parts))
    # Two words in a row are joined, unless a pause or a small word shows that one may be a remark.
    for before, after in pairwise(parts):
        if before.is_text and after.is_text and "word" in (before.kind, after.kind) and not unspaced:
            small = any(part.kind == "word" and _is_ordinary(passage, part) for part in (before, after))
            paused = before.kind == after.kind and before.stop != after.first
            if paused or (small and before.text + after.text not in _PROVIDERS):
                return None
    if _LOST_AT.fullmatch(text):
        return None
    site = _SITE.fullmatch(text)
    is_handle = re.fullmatch(r"@[a-z0-9_]+|[a-z0-9]+(?:_[a-z0-9]+)+", text)
    return text if _MAIL.fullmatch(text) or is_handle or (site and site[1] in _ENDINGS) else None


def _without_spelled_words(parts: Sequence[_Part]) -> list[_Part]:
    """Without a word whose letters follow it, as in "vidal, V, I, D, A, L"."""

    def is_spelled(rank: int) -> bool:
        letters = "".join(part.text for part in takewhile(lambda it: it.kind == "letters", parts[rank + 1 :]))
        return letters.startswith(parts[rank].text)

    return [part for rank, part in enumerate(parts) if part.kind != "word" or not is_spelled(rank)]


def find_addresses(passage: Passage) -> Iterator[Entity]:
    terms, words = passage.terms, passage.words
    anchors = {phrase for phrase, sign in words.signs.items() if sign in "@_"} | {"@", "_"}
    done = 0
    for index, term in enumerate(terms):
        if index < done:
            continue
        span = None
        is_at = term.written.lower() in words.doubtful_at and _has_domain(passage, index + 1)
        is_provider = term.text in _PROVIDERS and term.glued and passage.text_at(index - 1) == "."
        if is_at or is_provider or "@" in _with_at_sign(term.text, words) or phrase_at(terms, index, anchors):
            parts = _parts(terms, max(done, index - _REACH), min(len(terms), index + _REACH), words)
            at = next((rank for rank, part in enumerate(parts) if part.first == index), None)
            span = None if at is None else _around(passage, parts, at)
        elif term.text in words.handle_cues:
            span = _announced_handle(passage, index + 1)
        if span:
            done = span[1]
            yield passage.entity(ELECTRONIC_ADDRESS, *span)


def _has_domain(passage: Passage, index: int) -> bool:
    """A quick look, since words such as "at" are frequent."""
    return any(term.text in _ENDINGS | _PROVIDERS for term in passage.terms[index : index + _REACH])


def _around(passage: Passage, parts: Sequence[_Part], at: int) -> tuple[int, int] | None:
    """The terms of the address or handle that holds an `@` or an underscore."""
    anchor = parts[at]
    first, last = _start(passage, parts, at), _end(passage, parts, at)
    if anchor.kind == "word":
        first = first if at > 1 and parts[at - 1].kind == "sign" else at
        last = at if _MAIL.fullmatch(anchor.text) else last
        text = "".join(part.text for part in parts[first : last + 1])
        return (parts[first].first, parts[last].stop) if "@" in text or _LOST_AT.fullmatch(text) else None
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
        is_likely = signed or (announced and passage.text_at(anchor.first) == "at")
        if first == at or not (provider or is_likely):
            return None
        # "At gmail" needs no ending, but "je suis chez Orange" does.
        if not (site and site[1] in _ENDINGS) and not (is_likely and provider) and "mail" not in after[1:]:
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
