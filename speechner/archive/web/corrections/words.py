"""Rewriting words. Redaction trusts their times, so a new word claims no more than is known of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from speechner.annotation.tokens import is_punctuation, plain, retokenise, tokenise
from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.archive.web.corrections.ranges import check_range
from speechner.corpora.corrected.tiers import widened
from speechner.redaction.times import times_of

_CLOSING_MARKS = frozenset(",.)…") | {"..."}


def rewrite_words(transcript: Transcript, first: int, stop: int, text: str) -> Transcript:
    """Put `text` in place of the words from `first` to `stop`. An empty text deletes them.

    One word in place of others takes their whole time. Several share it, and are marked as guessed. The time
    of a deleted word is added to `within` on each side, since it may have been a part of either neighbour.
    An entity over the old words covers the new ones, and loses its value.
    """
    check_range(transcript, first, stop)
    words, new = list(transcript.words), tokenise(text)
    old = words[first:stop]
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    begin, end = first + head, stop - tail
    before, after = _said_from(words, begin - 1, -1), _said_from(words, end, 1)
    if _said(added):
        neighbours = [None if index is None else words[index] for index in (before, after)]
        added = _timed(added, removed, old, *neighbours)
    else:
        lost = [time for word in _said(removed) for time in times_of(word)]
        for index in (before, after):
            if index is not None and lost:
                words[index] = widened(words[index], *lost)
        anchor = words[max(begin - 1, 0)]
        moment = anchor.end if begin else anchor.start
        added = [replace(word, start=moment, end=moment, speaker=anchor.speaker) for word in added]
    typed = [*words[first:begin], *added, *words[end:stop]]
    words[first:stop] = (replace(word, glued=own.glued) for word, own in zip(typed, new, strict=True))
    if new:
        words[first] = replace(words[first], glued=old[0].glued)
    for gap in {first, first + len(new)}:
        if gap < len(words):
            words[gap] = replace(words[gap], glued=gap > 0 and _is_glued(words[gap - 1], words[gap]))

    def moved(gap: int, is_stop: bool) -> int:
        # What is typed at the edge of the old words belongs with them.
        if gap >= stop or gap > end or (gap == end > begin):
            return gap + len(added) - len(removed)
        if gap <= begin:
            return gap
        whole, rest = divmod((gap - begin) * len(added), len(removed))
        return begin + whole + (is_stop and rest > 0)

    changed = range(first, stop) if removed or added else range(0)
    entities = _carried(transcript.entities, moved, changed, words, 0, len(words))
    return replace(transcript, words=tuple(words), entities=tuple(entities))


def _common_length(old: Sequence[Word], new: Sequence[Word]) -> int:
    same = [one.text == other.text for one, other in zip(old, new, strict=False)]
    return [*same, False].index(False)


def _said(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not is_punctuation(word.text)]


def _said_from(words: Sequence[Word], index: int, step: int) -> int | None:
    """The nearest word that is not punctuation."""
    indices = range(index, len(words) if step > 0 else -1, step)
    return next((at for at in indices if not is_punctuation(words[at].text)), None)


def _timed(
    added: list[Word], removed: Sequence[Word], old: Sequence[Word], before: Word | None, after: Word | None
) -> list[Word]:
    """`added` takes the place of `removed`, among the `old` words that the user chose."""
    if [word.text.casefold() for word in added] == [word.text.casefold() for word in removed]:
        return [replace(source, text=word.text) for word, source in zip(added, removed, strict=True)]
    heard = _said(removed)
    speaker = (heard or old)[0].speaker
    own = [time for word in heard for time in (word.start, word.end) if time is not None]
    if not own and heard:
        return [replace(word, speaker=speaker) for word in added]
    reach = [time for word in heard or old for time in times_of(word)]
    if not reach:
        return [replace(word, speaker=speaker) for word in added]
    # More words than were heard: the recogniser may have dropped some, in the pause on either side.
    is_longer = len(_spaced(added)) > len(_spaced(removed))
    edges = (before.end if before else None, after.start if after else None)
    pause = [time for time in edges if time is not None]
    reach += pause if is_longer else ()
    own = own or pause or reach
    guessed = is_longer or any(word.guessed or word.start is None for word in heard)
    within = (min(reach), max(reach)) if guessed or any(word.within for word in heard) else None
    shared = Word("", min(own), max(own), speaker=speaker, guessed=guessed, within=within)
    return retokenise([replace(shared, text=word.text, glued=word.glued) for word in added])


def _spaced(words: Sequence[Word]) -> list[Word]:
    """The words that are said, with `d'Orléans` as one."""
    return [word for rank, word in enumerate(_said(words)) if not (rank and word.glued)]


def _is_glued(previous: Word, word: Word) -> bool:
    # A manifest stores the text, which must split into the same words again.
    if [item.text for item in tokenise(previous.text + word.text)] != [previous.text, word.text]:
        return False
    is_elision = len(previous.text) > 1 and plain(previous.text).endswith("'")
    return is_elision or word.text in _CLOSING_MARKS or (word.glued and previous.text not in _CLOSING_MARKS)


def _carried(
    entities: Sequence[Entity],
    moved: Callable[[int, bool], int],
    changed: range,
    words: Sequence[Word],
    floor: int,
    ceiling: int,
) -> Iterator[Entity]:
    for entity in entities:
        first, stop = max(floor, moved(entity.first, False)), min(ceiling, moved(entity.stop, True))
        if entity.first < changed.stop and changed.start < entity.stop:
            entity = replace(entity, value=None, unit=None)
            # A comma typed after a name is no part of it.
            while first < stop and words[stop - 1].text in (",", ".", ";", ":"):
                stop -= 1
        if first < stop:
            children = tuple(_carried(entity.children, moved, changed, words, first, stop))
            yield replace(entity, first=first, stop=stop, children=children)
            floor = stop
