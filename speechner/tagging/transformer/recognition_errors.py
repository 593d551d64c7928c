"""A correct sentence, rewritten with the faults of a recogniser. Its trees stay."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.languages.folding import folded

_NAMES = ("name", "name.first", "name.middle", "name.last", "name.nickname")
_STOPS = frozenset(".!?…")
_LOST = dict.fromkeys(_STOPS, 0.5) | {",": 0.35} | dict.fromkeys(':;()«»"“”', 0.8)
# The chances for each word. Stray marks are a third as likely inside an entity.
_STRAY_COMMA, _STRAY_STOP, _STRAY_CAPITAL, _LOST_HYPHEN = 0.03, 0.012, 0.008, 0.25
_MISSPELLED_NAME, _UNACCENTED_NAME, _LOWER_CASE_NAME = 0.2, 0.25, 0.1
# Spellings that sound alike in French or in English. Each is tried in both directions.
_ALIKE = """
    au:o eau:o ou:u ou:oo ai:è ai:ei ay:ey é:er é:ez et:ay i:y i:ie i:ee an:en in:ain on:ont ard:ar a:ah
    c:k qu:k ck:k ph:f ch:sh s:z ss:c g:j v:w th:t x:ks l:ll n:nn t:tt r:rr m:mm s:ss d:t b:p m:n e:a
"""
_RESPELLINGS = [(a, b) for pair in _ALIKE.split() for a, b in (pair.split(":"), pair.split(":")[::-1])]


def as_recognised(transcript: Transcript, random: np.random.Generator) -> Transcript:
    """With marks lost and added, sentences run together, and names misspelled or in lower case."""
    old = transcript.words
    names = {index for node, _ in transcript.nodes() if node.label in _NAMES for index in range(*node.span)}
    inside = {index for root in transcript.entities for index in range(root.first + 1, root.stop)}
    words: list[Word] = []
    counts, strays = [], []
    for index, word in enumerate(old):
        between_letters = index + 1 < len(old) and word.glued and old[index + 1].glued
        if not between_letters and random.random() < _LOST.get(word.text, 0):
            counts.append(0)
            continue
        text = _misheard(word.text, random) if index in names else word.text
        if words and word.text[0].isalnum() and not word.glued:
            chance = random.random() * (3 if index in inside else 1)
            if words[-1].text[-1].isalnum() and chance < _STRAY_COMMA + _STRAY_STOP:
                strays.append(len(words))
                words.append(Word("." if chance < _STRAY_STOP else ",", glued=True))
                counts[-1] += 1
        follows_stop = words[-1].text in _STOPS and not word.glued if words else random.random() < 0.6
        if follows_stop or random.random() < _STRAY_CAPITAL:
            text = text[0].upper() + text[1:]
        elif index not in names and (not index or old[index - 1].text in _STOPS) and text[1:].islower():
            text = text.lower()
        parts = text.split("-") if random.random() < _LOST_HYPHEN and text.strip("-") == text else [text]
        added = [Word(part, glued=word.glued and not rank) for rank, part in enumerate(parts) if part]
        words += added
        counts.append(len(added))
    heard = transcript.rewritten(words, [0, *accumulate(counts)])
    return heard.with_entities(_ending_before(heard.entities, strays))


def _ending_before(entities: Sequence[Entity], marks: Sequence[int]) -> tuple[Entity, ...]:
    """A stray mark after a node's last word is outside it."""
    trimmed = (replace(entity, stop=entity.stop - (entity.stop - 1 in marks)) for entity in entities)
    return tuple(
        replace(entity, children=_ending_before(entity.children, marks))
        for entity in trimmed
        if entity.first < entity.stop
    )


def _misheard(name: str, random: np.random.Generator) -> str:
    if len(name) < 3 or not name[0].isalpha():
        return name
    if random.random() < _MISSPELLED_NAME:
        lower = name.lower()
        edits = [(*at.span(), new) for old, new in _RESPELLINGS for at in re.finditer(old, lower)]
        start, end, new = edits[random.integers(len(edits))] if edits else (0, 0, "")
        lower = lower[:start] + new + lower[end:]
        name = lower.title() if name[0].isupper() else lower
    if random.random() < _UNACCENTED_NAME and not name.isascii():
        name = folded(name).title() if name[0].isupper() else folded(name)
    return name.lower() if random.random() < _LOWER_CASE_NAME else name
