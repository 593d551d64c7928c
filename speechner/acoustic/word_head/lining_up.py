"""Lining a reference up with what the transducer heard, so that its tags and the sounds are on one line."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from speechner.acoustic.word_head.steps import Steps
from speechner.annotation.transcript import Entity, Transcript
from speechner.languages.spoken import comparable_form, numbered, source_span
from speechner.scoring.words.alignment import align
from speechner.scoring.words.sclite import CORRECT, SUBSTITUTION


def lined_up(reference: Transcript, heard: Steps, max_wer: float | None = None) -> tuple[Steps, Transcript]:
    """The heard words, with the reference's trees carried over to them.

    If their WER is over `max_wer`, it is the reference's own words instead, with the sounds carried over.
    """
    ours, theirs = (
        comparable_form(numbered(Transcript(words)), reference.language)
        for words in (reference.words, heard.words)
    )
    alignment = align(ours.tokens, theirs.tokens)
    links: dict[int, list[int]] = defaultdict(list)
    for step, said, found in alignment.walk():
        if step in (CORRECT, SUBSTITUTION):
            for index in range(*source_span(ours.words[said].start, ours.words[said].end)):
                links[index] += range(*source_span(theirs.words[found].start, theirs.words[found].end))
    if max_wer is None or 100 * alignment.counts.errors <= max_wer * len(ours.words):
        entities = _carried(reference.entities, links, 0, len(heard.words))
        return heard, Transcript(heard.words, entities, reference.language)
    if heard.sounds is None:
        return Steps(reference.words), reference
    sounds = np.zeros((len(reference.words), heard.sounds.shape[1]), heard.sounds.dtype)
    for index, linked in links.items():
        sounds[index] = heard.sounds[linked[len(linked) // 2]]
    return Steps(reference.words, sounds), reference


def _carried(
    entities: Sequence[Entity], links: Mapping[int, list[int]], first: int, stop: int
) -> tuple[Entity, ...]:
    """Siblings, between the heard words `first` and `stop`. One that is left with no word is dropped."""
    carried = []
    for entity in entities:
        linked = [at for index in range(*entity.span) for at in links.get(index, ()) if first <= at < stop]
        if linked:
            span = min(linked), max(linked) + 1
            carried.append(Entity(entity.label, *span, _carried(entity.children, links, *span)))
            first = span[1]
    return tuple(carried)
