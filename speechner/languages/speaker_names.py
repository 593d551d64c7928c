"""Names suggested for the speakers of a transcript, from what they and the others say.

They are worked out afresh from the words, so they follow a renamed speaker, a correction or a redaction.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from speechner.annotation import quaero
from speechner.annotation.tokens import is_punctuation, plain
from speechner.annotation.transcript import Transcript, join_words
from speechner.annotation.turns import speaker_changes
from speechner.languages.introductions import Cue, Introductions
from speechner.languages.table import language_of

OWN, INTRODUCED = "own", "introduced"

_PERSON_FAMILIES = frozenset({"pers", "per", "person", "personne"})
_SENTENCE_ENDS = frozenset({".", "!", "?", "…", "..."})
_QUOTES = frozenset('«“"[')
_NAME_TOKEN = re.compile(r"[^\W\d_]+(?:[-'.][^\W\d_]+)*['.]?")
# Lengths in tokens.
_LONGEST_NAME = 6
_CONTEXT = 16
_LONGEST_REPLY = 12
_SHORTEST_ANSWER = 3
# A voice that was heard before may only be chiming in, so it must say more.
_SHORTEST_RETURN = 10


@dataclass(frozen=True)
class Evidence:
    """The sentence in which a name was given, over the words of `span`, its end excluded.

    `kind` is `own` if the speaker said it, and `introduced` if the speaker before did.
    """

    kind: str
    text: str
    span: tuple[int, int]
    start: float | None
    end: float | None


@dataclass(frozen=True)
class SuggestedName:
    speaker: str
    name: str
    evidence: tuple[Evidence, ...]


def suggested_names(transcript: Transcript) -> list[SuggestedName]:
    """Suggest a name for each speaker who gives one, or who is introduced just before speaking.

    Args:
        transcript: Words with speakers, and their entities. Without a language, it is taken to be French.

    Returns:
        At most one suggestion per speaker. A speaker with two names, or a name with two speakers, gets
        none. So does any speaker of a language that has no rules.
    """
    language = language_of(transcript.language)
    if not language.package or not any(word.speaker for word in transcript.words):
        return []
    rules = language.rules("introductions").INTRODUCTIONS
    claims = defaultdict(list)
    for speaker, name, evidence in _claims(transcript, rules):
        claims[speaker].append((name, evidence))
    found = [item for speaker, made in claims.items() if (item := _agreed(speaker, made))]
    return [item for item in found if not any(_has_better_claim(other, item) for other in found)]


def _agreed(speaker: str, claims: Sequence[tuple[str, Evidence]]) -> SuggestedName | None:
    """What people say of themselves outranks an introduction. `Lina` agrees with `Lina Morvan`."""
    trusted = [claim for claim in claims if claim[1].kind == OWN] or claims
    name = max((name for name, _ in trusted), key=len)
    if not all(_is_part(other, name) for other, _ in trusted):
        return None
    agreeing = (evidence for other, evidence in claims if _is_part(other, name) or _is_part(name, other))
    return SuggestedName(speaker, name, tuple(agreeing))


def _is_part(name: str, whole: str) -> bool:
    return set(name.casefold().split()) <= set(whole.casefold().split())


def _has_better_claim(other: SuggestedName, item: SuggestedName) -> bool:
    """Whether another speaker has the same name, on evidence at least as good."""
    other_own, own = (any(evidence.kind == OWN for evidence in each.evidence) for each in (other, item))
    return other is not item and other.name.casefold() == item.name.casefold() and other_own >= own


def _claims(transcript: Transcript, rules: Introductions) -> Iterator[tuple[str, str, Evidence]]:
    bounds = [0, *speaker_changes(transcript), len(transcript.words)]
    turns = [(first, transcript.sliced(first, stop)) for first, stop in pairwise(bounds)]
    speakers = [next(word.speaker for word in turn.words if word.speaker) for _, turn in turns]
    heard = set()
    for rank, (offset, turn) in enumerate(turns):
        heard.add(speakers[rank])
        next_cues: list[Cue] = []
        if rank + 1 < len(turns):
            is_new, is_reply = speakers[rank + 1] not in heard, rank > 0 and len(turn.words) <= _LONGEST_REPLY
            if len(turns[rank + 1][1].words) >= (_SHORTEST_ANSWER if is_new else _SHORTEST_RETURN):
                next_cues = [*rules.next, *([rules.greeting] if is_new and not is_reply else [])]
        tokens = [plain(token).lower() for token in turn.tokens]
        for first, stop, is_person in _names(turn, rules):
            opening, closing = _sentence_around(tokens, first, stop)
            before, after = _phrase(tokens[opening:first]), _phrase(tokens[stop : stop + _CONTEXT])
            if after.startswith("?") or _QUOTES & set(before) or re.search(rules.doubt, before):
                continue
            if any((is_person or cue.certain) and cue.matches(before, after) for cue in rules.own):
                speaker, kind = speakers[rank], OWN
            elif is_person and any(cue.matches(before, after) for cue in next_cues):
                speaker, kind = speakers[rank + 1], INTRODUCED
            else:
                continue
            sentence = turn.sliced(opening, closing)
            start, end = sentence.span_of_time() or (None, None)
            evidence = Evidence(kind, sentence.text, (offset + opening, offset + closing), start, end)
            yield speaker, join_words(turn.words[first:stop]), evidence


def _names(turn: Transcript, rules: Introductions) -> Iterator[tuple[int, int, bool]]:
    """The spans that may be names, in order, and whether the tagger took each for a person."""
    tokens = [plain(token) for token in turn.tokens]
    people = {
        entity.first: entity.stop
        for entity, _ in reversed(list(turn.nodes()))
        if quaero.family(entity.label).lower() in _PERSON_FAMILIES and entity.label != "pers.coll"
    }
    first = 0
    while first < len(tokens):
        stop = people.get(first) or _capitalised_until(tokens, first, people, rules)
        name = tokens[first:stop]
        # Neither a redaction's placeholder nor `Ann's`, as in `I am Ann's brother`, is a name.
        is_name = 0 < len(name) <= _LONGEST_NAME and all(map(_NAME_TOKEN.fullmatch, name))
        if is_name and not re.search(r"'s?$", name[-1]) and tokens[stop : stop + 1] not in (["'"], ["'s"]):
            yield first, stop, first in people
        first = stop if first in people else first + 1


def _capitalised_until(
    tokens: Sequence[str], first: int, people: dict[int, int], rules: Introductions
) -> int:
    """Where a run of capitalised words ends. It yields to a person that the tagger found inside it."""
    stop = first
    for index in range(first, min(len(tokens), first + _LONGEST_NAME)):
        token = tokens[index]
        if index in people or (
            first and tokens[first - 1][0].isupper() and _NAME_TOKEN.fullmatch(tokens[first - 1])
        ):
            return first
        if token[0].isupper() and token.partition("'")[0] != "I":
            stop = index + 1
        # `Morvan de Brest` is as likely as `Anne de Villiers`, so only a first name may precede a particle.
        elif token not in rules.particles or stop != first + 1:
            break
    return stop


def _sentence_around(tokens: Sequence[str], first: int, stop: int) -> tuple[int, int]:
    earliest, latest = max(0, first - _CONTEXT), min(len(tokens), stop + _CONTEXT)
    opening = next((at for at in range(first, earliest, -1) if tokens[at - 1] in _SENTENCE_ENDS), earliest)
    closing = next((at + 1 for at in range(stop, latest) if tokens[at] in _SENTENCE_ENDS), latest)
    return opening, closing


def _phrase(tokens: Sequence[str]) -> str:
    kept = (
        token for token in tokens if not is_punctuation(token) or token in {":", *_SENTENCE_ENDS, *_QUOTES}
    )
    return "".join(f"{token} " for token in kept)
