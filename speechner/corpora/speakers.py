"""The speakers of results: who they are, and renaming them."""

import logging
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
from speechner.errors import UsageError

log = logging.getLogger(__name__)

_MOST_LISTED = 30


def with_line_speaker(line: Utterance) -> Transcript:
    """The line's transcript. If none of its words has a speaker, they all get the line's own."""
    if not line.speaker or any(word.speaker for word in line.words):
        return line.transcript
    return replace(line.transcript, words=tuple(replace(word, speaker=line.speaker) for word in line.words))


def speakers_of(lines: Iterable[Utterance]) -> list[str]:
    """The speakers of the lines and of their words, in the order in which they first appear."""
    names = (name for line in lines for name in (line.speaker, *(word.speaker for word in line.words)))
    return [name for name in dict.fromkeys(names) if name]


def rename_speakers(lines: Iterable[Utterance], names: Mapping[str, str]) -> list[Utterance]:
    """Give speakers other names.

    All the names change at once, so two speakers can be swapped. Two that end with one name are merged.

    Args:
        lines: Results or manifest lines, which are left as they are.
        names: The new name for each old one.

    Returns:
        The lines, with the new names on them, on their words and in their n-best lists.

    Raises:
        UsageError: A new name is blank, or an old one is not a speaker. The message lists the speakers.
    """
    lines = list(lines)
    found = speakers_of(lines)
    wanted = {_tidy(old): _tidy(new) for old, new in names.items()}
    known = set(map(_tidy, found))
    for old, new in wanted.items():
        if old not in known:
            raise UsageError(f"no speaker is named {old!r}; {_listed(found)}")
        if not new:
            raise UsageError(f"the new name for {old!r} is blank")
    changes = {name: wanted[_tidy(name)] for name in found if _tidy(name) in wanted}
    recordings = {line.audio for line in lines if line.audio and changes.keys() & speakers_of([line])}
    if len(recordings) > 1:
        log.warning(
            "speakers are renamed in %d recordings, where one name may stand for different people",
            len(recordings),
        )
    return [_renamed(line, changes) for line in lines]


def _tidy(name: str) -> str:
    """A name that is typed may differ from a stored one in its spaces, or in how its accents are coded."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def _listed(found: list[str]) -> str:
    if not found:
        return "these results have no speakers: decode with --speakers to get them"
    more = f" and {len(found) - _MOST_LISTED} more" if len(found) > _MOST_LISTED else ""
    return f"the speakers are {', '.join(map(repr, found[:_MOST_LISTED]))}{more}"


def _renamed(line: Utterance, changes: Mapping[str, str]) -> Utterance:
    words = tuple(
        replace(word, speaker=changes[word.speaker]) if word.speaker and word.speaker in changes else word
        for word in line.words
    )
    return replace(
        line,
        transcript=replace(line.transcript, words=words),
        speaker=line.speaker and changes.get(line.speaker, line.speaker),
        extra={
            name: _in_records(value, changes) if name == "nbest" else value
            for name, value in line.extra.items()
        },
    )


def _in_records(value: Any, changes: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_in_records(item, changes) for item in value]
    if isinstance(value, dict):
        return {
            name: changes.get(str(item), item) if name == "speaker" else _in_records(item, changes)
            for name, item in value.items()
        }
    return value
