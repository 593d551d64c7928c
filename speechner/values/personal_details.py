"""Adding to a tagger's trees the personal details that rules find better than it does."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity, Transcript
from speechner.annotation.turns import cut_at_speaker_changes
from speechner.values.addresses import find_addresses
from speechner.values.dictated import runs_of
from speechner.values.explained_names import find_explained_names
from speechner.values.identifiers import find_numbers
from speechner.values.passage import ELECTRONIC_ADDRESS, Passage
from speechner.values.reconciling import reconciled
from speechner.values.spelled_names import find_spelled_names, with_doubles


def with_personal_details(transcript: Transcript) -> Transcript:
    """Find identifiers, telephone numbers, e-mail addresses, handles and spelled names.

    Args:
        transcript: Words with Quaero trees, or with none. Its language is guessed if it names none.

    Returns:
        The same words, with an entity for each detail. It completes a like entity of the trees, and takes
        the place of any other, unless that has a label of the user's own.
    """
    passage = Passage.of(transcript)
    found = reconciled(passage, _apart(list(_details(passage)), len(transcript.words)))
    if not found:
        return transcript
    kept = [part for root in transcript.entities for part in _outside(transcript, root, found)]
    entities = tuple(sorted([*found, *kept], key=lambda entity: entity.first))
    return cut_at_speaker_changes(replace(transcript, entities=entities))


def _details(passage: Passage) -> Iterator[Entity]:
    """The surest first."""
    yield from find_addresses(passage)
    for run in map(with_doubles, runs_of(passage.terms, passage.words)):
        yield from find_numbers(passage, run)
        yield from find_spelled_names(passage, run)
    yield from find_explained_names(passage)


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
        if family(entity.label) in ("pers", "loc") and entity.label != ELECTRONIC_ADDRESS and part.children:
            yield from _outside(transcript, part, details)
        else:
            for child in part.children:
                if child.label not in COMPONENTS:
                    yield from _outside(transcript, child, details)


def _clipped(transcript: Transcript, entity: Entity, first: int, stop: int) -> Entity | None:
    within = range(max(first, entity.first), min(stop, entity.stop))
    said = [index for index in within if not is_punctuation(transcript.words[index].text)]
    if not said:
        return None
    children = (_clipped(transcript, child, said[0], said[-1] + 1) for child in entity.children)
    return replace(entity, first=said[0], stop=said[-1] + 1, children=tuple(filter(None, children)))
