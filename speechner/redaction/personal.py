"""Personal data: persons, postal and electronic addresses, identifiers and dates of birth.

The tree of a result gives most of it. The rules for dictated details run again, since a result may have been
made without them, and each language's phrases add what a tagger misses.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from speechner.annotation.quaero import belongs_to, family
from speechner.annotation.transcript import Entity, Transcript, concatenate, walk
from speechner.languages.personal import PersonalPhrases, Tokens, phrases_of
from speechner.redaction.words import PERSONAL_NAMES, is_capitalised, letters_in, tells_something
from speechner.values.personal_details import with_personal_details

PERSONAL = "personal"
PERSON, ADDRESS, PASSWORD, BIRTH = "pers.ind", "loc.add.phys", "id.reference", "time.date.birth"
_ADDRESS_PARTS = ("loc.add", "loc.oro", "address-number", "po-box", "zip-code", "other-address-component")
_POSTCODE = r"(?P<item>\d{5}(?:-\d{4})? )"
_LONGEST_LINK = 5
_TIMES_NAMED = 3


def personal_data(transcripts: Sequence[Transcript]) -> list[list[Entity]]:
    """The personal data of each line of one recording. Its entities may overlap."""
    found = [
        [
            *_in_tree(item, item.entities),
            *_in_tree(item, with_personal_details(item).entities),
            *_dates_after_names(item),
        ]
        for item in transcripts
    ]
    # The question may be on one line, and the date of birth on the next.
    tokens = Tokens(concatenate(transcripts).tokens)
    starts = list(accumulate((len(item.words) for item in transcripts), initial=0))
    languages = dict.fromkeys(item.language for item in transcripts)
    rules = list({id(phrases): phrases for name in languages for phrases in phrases_of(name)}.values())
    for phrases in rules:
        other_births = {stop for _, stop in tokens.find(phrases.other_births)}
        for label, patterns in (
            (PERSON, phrases.names),
            (ADDRESS, phrases.addresses),
            (PASSWORD, phrases.passwords),
            (BIRTH, phrases.births),
        ):
            for first, stop in tokens.find(patterns):
                if label == BIRTH and stop in other_births:
                    continue
                for line in range(bisect_right(starts, first) - 1, bisect_left(starts, stop)):
                    span = max(first, starts[line]) - starts[line], min(stop, starts[line + 1]) - starts[line]
                    found[line] += [Entity(label, *span)] if span[0] < span[1] else []
    return [_joined(item, own, rules) for item, own in zip(transcripts, found, strict=True)]


def _in_tree(transcript: Transcript, entities: Sequence[Entity]) -> Iterator[Entity]:
    for entity in entities:
        if _is_personal(transcript, entity):
            yield entity
        else:
            yield from _in_tree(transcript, entity.children)


def _dates_after_names(transcript: Transcript) -> Iterator[Entity]:
    """At a desk, people give their date of birth with no word to say so: `Sophie Martin, 12 mars 1985`."""
    for name, date in pairwise(transcript.entities):
        is_next = all(word.text == "," for word in transcript.words[name.stop : date.first])
        parts = {child.label for child in date.children}
        if is_next and name.label == PERSON and parts == {"day", "month", "year"}:
            yield Entity(BIRTH, *date.span)


def _is_personal(transcript: Transcript, entity: Entity) -> bool:
    label = entity.label.lower()
    if label == "pers.coll":
        return _names_a_family(transcript, entity)
    return (
        label.startswith("pers")
        or label in PERSONAL_NAMES
        or family(label) in ("per", "id")
        or any(belongs_to(label, part) for part in _ADDRESS_PARTS)
        # A name that is spelled out may be a person's, though the tagger took it for a place.
        or (family(label) == "loc" and bool(letters_in(transcript, entity)))
    )


def _names_a_family(transcript: Transcript, group: Entity) -> bool:
    """`Les Dupont` does, while `les Bretons` and `les habitants` do not."""
    nodes = [node for node, _ in walk(group.children)]
    explained = {index for node in nodes if family(node.label) != "name" for index in range(*node.span)}
    rest = [transcript.words[index].text for index in range(*group.span) if index not in explained]
    return not nodes or tells_something(filter(is_capitalised, rest))


def _is_postal(entity: Entity) -> bool:
    return entity.label != "loc.add.elec" and any(belongs_to(entity.label, part) for part in _ADDRESS_PARTS)


def _joined(
    transcript: Transcript, found: Sequence[Entity], rules: Sequence[PersonalPhrases]
) -> list[Entity]:
    """Without what lies inside another. The pieces of a postal address, and its town, become one entity."""
    if not found:
        return []
    tokens = Tokens(transcript.tokens)
    towns = [node for node, _ in transcript.nodes() if belongs_to(node.label, "loc.adm")]
    towns += (Entity("loc.adm", *span) for span in tokens.find([_POSTCODE]))
    pieces = sorted([*filter(_is_postal, found), *towns], key=lambda entity: entity.first)
    addresses: list[Entity] = []
    for piece in pieces:
        last = addresses[-1] if addresses else None
        gap = piece.first - last.stop if last else 0
        if (
            last
            and gap <= _LONGEST_LINK
            and (gap <= 0 or any(tokens.are(last.stop, piece.first, phrases.town_link) for phrases in rules))
        ):
            if piece.stop > last.stop:
                children = (*last.children, *(node for node in piece.children if node.first >= last.stop))
                addresses[-1] = Entity(ADDRESS, last.first, piece.stop, children)
        elif _is_postal(piece):
            addresses.append(piece)
    others = [entity for entity in found if not _is_postal(entity)]
    joined: list[Entity] = []
    # The sort is stable, so of two entities over the same words the tagger's own stays.
    for entity in sorted([*others, *addresses], key=lambda entity: (entity.first, -entity.stop)):
        if not joined or entity.stop > joined[-1].stop:
            if joined and entity.first < joined[-1].stop and entity.label == joined[-1].label:
                joined[-1] = replace(joined[-1], stop=entity.stop)
            else:
                joined.append(entity)
    return joined


def left_warnings(
    transcripts: Sequence[Transcript], found: Sequence[Sequence[Entity]], settled: Sequence[Sequence[bool]]
) -> Iterator[str]:
    """A warning of the personal data `found` whose words are not all `settled`, that is masked or kept."""
    left = [
        (transcript, entity)
        for transcript, entities, done in zip(transcripts, found, settled, strict=True)
        for entity in entities
        if any(
            tells_something([text := transcript.words[index].text]) or (len(text) == 1 and text.isupper())
            for index in range(*entity.span)
            if not done[index]
        )
    ]
    if left:
        yield f"personal data is left unmasked: {described(left)}; to mask it, add {PERSONAL} to --types"


def described(items: Iterable[tuple[Transcript, Entity]]) -> str:
    """Their labels, counts and first times, without their words."""
    starts: dict[str, list[str]] = {}
    for transcript, entity in items:
        times = transcript.times_of(entity)
        starts.setdefault(entity.label, []).append(f"{times[0]:.1f} s" if times else "no known time")
    return ", ".join(
        f"{len(own)} {label} (at {', '.join(own[:_TIMES_NAMED])}{' and later' if own[_TIMES_NAMED:] else ''})"
        for label, own in starts.items()
    )


def untagged_warnings(transcripts: Sequence[Transcript]) -> Iterator[str]:
    """The rules find few names by themselves, so a result that was never tagged is not safe."""
    has_words = any(item.words for item in transcripts)
    if has_words and not any(item.entities for item in transcripts):
        yield "the result holds no entity, so names may be left; has `speechner tag` run on it?"
    elif skipped := sorted({name for item in transcripts for name in item.unannotated} & {"pers", "loc"}):
        yield f"the result does not annotate {' or '.join(skipped)}, so personal data may be left"
