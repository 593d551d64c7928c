"""Adding to a tagger's trees the personal details that rules find better than it does."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity, Transcript, walk
from speechner.annotation.turns import cut_at_speaker_changes
from speechner.values.addresses import find_addresses
from speechner.values.dictated import runs_of
from speechner.values.identifiers import find_numbers
from speechner.values.passage import ELECTRONIC_ADDRESS, Passage
from speechner.values.spelled_names import find_spelled_names, with_doubles
from speechner.values.terms import language_for


def with_personal_details(transcript: Transcript) -> Transcript:
    """Find identifiers, telephone numbers, e-mail addresses, handles and spelled names.

    Args:
        transcript: Words with Quaero trees, or with none. Its language is guessed if it names none.

    Returns:
        The same words, with an entity for each detail in place of what the trees said of its words.
    """
    found = _apart(list(_details(Passage.of(transcript))), len(transcript.words))
    if not found:
        return transcript
    roots = {_shape(root): root for root in transcript.entities}
    # Where the tagger agrees, its entity stays, with its confidence.
    found = [roots.get(_shape(detail), detail) for detail in found]
    kept = [part for root in transcript.entities for part in _outside(transcript, root, found)]
    entities = tuple(sorted([*found, *kept], key=lambda entity: entity.first))
    return cut_at_speaker_changes(replace(transcript, entities=entities))


def _shape(entity: Entity) -> tuple[tuple[str, int, int], ...]:
    return tuple((node.label, *node.span) for node, _ in walk([entity]))


def _details(passage: Passage) -> Iterator[Entity]:
    """The surest first."""
    yield from find_addresses(passage)
    for run in map(with_doubles, runs_of(passage.terms, passage.words)):
        yield from find_numbers(passage, run)
        yield from find_spelled_names(passage, run)


def _apart(details: Sequence[Entity], length: int) -> list[Entity]:
    """In the order of the words, without those that overlap an earlier one of the list."""
    taken, kept = [False] * length, []
    for detail in details:
        if not any(taken[detail.first : detail.stop]):
            taken[detail.first : detail.stop] = [True] * (detail.stop - detail.first)
            kept.append(detail)
    return sorted(kept, key=lambda detail: detail.first)


def _outside(transcript: Transcript, entity: Entity, details: Sequence[Entity]) -> Iterator[Entity]:
    """What is left of an entity beside the details. A name or an address keeps its other words."""
    rank = bisect_right(details, entity.first, key=lambda detail: detail.stop)
    if rank == len(details) or details[rank].first >= entity.stop:
        yield entity
        return
    detail = details[rank]
    for first, stop in ((entity.first, detail.first), (detail.stop, entity.stop)):
        if (part := _clipped(transcript, entity, first, stop)) is None:
            continue
        if family(entity.label) in ("pers", "loc") and _says_more(transcript, part):
            yield from _outside(transcript, part, details)
        else:
            for child in part.children:
                if child.label not in COMPONENTS:
                    yield from _outside(transcript, child, details)


def _says_more(transcript: Transcript, part: Entity) -> bool:
    """Whether the rest of an entity holds more than small words, such as the "au" before a number."""
    if part.label != ELECTRONIC_ADDRESS:
        return bool(part.children)
    language = language_for(transcript.sliced(part.first, part.stop))
    common = language.rules("common_words").LINKING if language.package else ()
    return any(word.text.lower() not in common for word in transcript.words[part.first : part.stop])


def _clipped(transcript: Transcript, entity: Entity, first: int, stop: int) -> Entity | None:
    within = range(max(first, entity.first), min(stop, entity.stop))
    said = [index for index in within if not is_punctuation(transcript.words[index].text)]
    if not said:
        return None
    children = (_clipped(transcript, child, said[0], said[-1] + 1) for child in entity.children)
    return replace(entity, first=said[0], stop=said[-1] + 1, children=tuple(filter(None, children)))
