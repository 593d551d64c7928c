"""The interface of every system, end-to-end or pipeline: audio or text in, trees out."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from speechner.annotation.inline import to_inline
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import result_fields
from speechner.errors import SpeechnerError, UsageError
from speechner.recognisers.recognition import Recogniser, Recognition, Request
from speechner.tagging.tagger import Tagger

log = logging.getLogger(__name__)

_LINES_AT_ONCE = 256


@dataclass
class System:
    """A pipeline has a `tagger`. Without one, the recogniser's own output is the result."""

    recogniser: Recogniser
    tagger: Tagger | None = None
    language: str | None = None
    _noticed: set[str] = field(default_factory=set, init=False, repr=False)

    def decode(
        self,
        audio: str | os.PathLike[str] | np.ndarray,
        sample_rate: int | None = None,
        *,
        offset: float = 0.0,
        duration: float | None = None,
        channel: int | None = None,
        language: str | None = None,
    ) -> Utterance:
        """Find the entities in a file, or in an array at `sample_rate`. `channel` counts from 1."""
        source = Path(audio) if isinstance(audio, str | os.PathLike) else np.asarray(audio)
        path = source if isinstance(source, Path) else None
        request = Request(
            Recording(source, offset, duration, channel, sample_rate), language or self.language
        )
        (outcome,) = self.recogniser.recognise([request])
        if isinstance(outcome, SpeechnerError):
            raise outcome
        return self._result(Utterance(path.stem if path else "audio", audio=path, offset=offset), outcome)

    def decode_all(
        self, utterances: Sequence[Utterance], channel: int | None = None
    ) -> Iterator[Utterance | SpeechnerError]:
        """A result per manifest line, in order, or the error that stands in its place."""
        requests = [Request.of(item, channel, self.language) for item in utterances]
        for utterance, outcome in zip(utterances, self.recogniser.recognise(requests), strict=True):
            yield outcome if isinstance(outcome, SpeechnerError) else self._result(utterance, outcome)

    def tag(self, text: str, *, language: str | None = None) -> Utterance:
        """Find the entities in a text of any length."""
        return next(self.tag_all([Utterance("text", from_text(text, language))]))

    def tag_all(self, utterances: Iterable[Utterance]) -> Iterator[Utterance]:
        """Each line with a predicted tree in place of its own. Its words and times stay."""
        if self.tagger is None:
            raise UsageError("this model goes from audio straight to its result: it has no tagger for text")
        stream = iter(utterances)
        while batch := list(islice(stream, _LINES_AT_ONCE)):
            tagged = self._tagged([utterance.transcript for utterance in batch])
            yield from (replace(item, transcript=found) for item, found in zip(batch, tagged, strict=True))

    def prepare(self) -> list[Path]:
        """Fetch and convert any pretrained part now, and give the folders of the cache that hold them."""
        return [
            part.prepare() for part in (self.recogniser, self.tagger) if part and hasattr(part, "prepare")
        ]

    def _result(self, source: Utterance, heard: Recognition) -> Utterance:
        (transcript,) = self._tagged([heard.transcript])
        extra = {name: value for name, value in source.extra.items() if name != "nbest"}
        if heard.alternatives:
            trees = self._tagged([item.transcript for item in heard.alternatives])
            extra["nbest"] = [
                {
                    "text": tree.text,
                    "tagged": to_inline(tree),
                    "score": round(score, 3),
                    "probability": round(share, 4),
                }
                | result_fields(tree)
                for tree, (_, score, share) in zip(trees, heard.alternatives, strict=True)
            ]
        return replace(
            source, transcript=transcript, duration=heard.duration, partial=heard.partial, extra=extra
        )

    def _tagged(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        if self.tagger is None:
            return list(transcripts)
        trained = list(self.tagger.languages)
        bare = [Transcript(item.words, language=self.language or item.language) for item in transcripts]
        for language in sorted(
            {item.language for item in bare if item.language and item.words} - self._noticed
        ):
            self._noticed.add(language)
            if trained and _code(language) not in map(_code, trained):
                log.warning(
                    "the language is %s, but the tagger was trained for %s only: expect more errors",
                    language,
                    ", ".join(trained),
                )
        return self.tagger.tag(bare)


def _code(language: str) -> str:
    return re.split("[-_]", language.lower())[0]
