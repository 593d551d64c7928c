"""Word classes, such as the names of towns. A labeller reads a word's class in place of the word."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from speechner.annotation.spans import Span, spans_of
from speechner.annotation.tokens import plain, tokenise
from speechner.annotation.transcript import Transcript
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text
from speechner.tagging.labellers.labeller import word_key

_MAX_WORDS = 8


def _phrase(words: Iterable[str]) -> str:
    return " ".join(word_key(plain(word)) for word in words)


def _given(transcript: Transcript) -> list[Span] | None:
    """The classes that came with the words, if any did. One without `B-` or `I-` covers one word."""
    if all(word.word_class is None for word in transcript.words):
        return None
    classes = [word.word_class or "" for word in transcript.words]
    return spans_of([name if not name or name[:2] in ("B-", "I-") else f"B-{name}" for name in classes])


@dataclass(frozen=True)
class WordClasses:
    """`members` gives the class of each phrase, for words that come without theirs."""

    members: Mapping[str, str]

    @classmethod
    def read(cls, path: Path) -> Self:
        """A line per member: the class, then its words."""
        members = {}
        for number, line in numbered_lines(read_text(path)):
            name, *rest = line.split(maxsplit=1)
            words = [word.text for word in tokenise("".join(rest))]
            if not 1 <= len(words) <= _MAX_WORDS:
                raise SpeechnerError(f"{path}, line {number}: expected a class, then 1 to {_MAX_WORDS} words")
            members[_phrase(words)] = name
        return cls(members)

    @classmethod
    def seen_in(cls, transcripts: Sequence[Transcript]) -> Self:
        """Each phrase that has a class at least half of the times that it occurs, with its usual one."""
        pairs = Counter(
            (_phrase(item.tokens[span.first : span.stop]), span.label)
            for item in transcripts
            for span in _given(item) or ()
        )
        usual = cls({phrase: name for (phrase, name), _ in reversed(pairs.most_common())})
        classed: Counter[str] = Counter()
        for item in transcripts if pairs else ():
            for span in usual._matches(item.tokens):
                phrase = _phrase(item.tokens[span.first : span.stop])
                classed[phrase] += 1 if item.words[span.first].word_class else -1
        return cls({phrase: name for phrase, name in usual.members.items() if classed[phrase] >= 0})

    def observed(self, transcript: Transcript) -> tuple[str, ...]:
        words, given = list(map(plain, transcript.tokens)), _given(transcript)
        for span in list(self._matches(words)) if given is None else given:
            words[span.first : span.stop] = [f"<I-{span.label}>"] * (span.stop - span.first)
            words[span.first] = f"<B-{span.label}>"
        return tuple(words)

    @cached_property
    def _longest(self) -> int:
        return max((phrase.count(" ") + 1 for phrase in self.members), default=0)

    def _matches(self, words: Sequence[str]) -> Iterator[Span]:
        """From the left, the longest first."""
        first = 0
        while first < len(words):
            for stop in range(min(len(words), first + self._longest), first, -1):
                if name := self.members.get(_phrase(words[first:stop])):
                    yield Span(name, first, stop)
                    first = stop - 1
                    break
            first += 1
