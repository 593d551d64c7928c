"""The review page: transcripts with their entities, to check by ear."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from speechner.annotation.pieces import pieces, seconds_between
from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
from speechner.export.pages.rendering import marks, render, sources_of

_PARAGRAPH_WORDS, _PARAGRAPH_SECONDS = 90, 45.0


def review_page(results: Sequence[Utterance], folder: Path | None) -> Iterator[str]:
    if not results:
        return iter(())
    labels = Counter(node.label for line in results for node, _ in line.transcript.nodes())
    families: Counter[str] = Counter()
    for label, count in labels.items():
        families[family(label)] += count * (label not in COMPONENTS)
    recordings = (
        {"line": line, "source": source, "paragraphs": _paragraphs(line.transcript)}
        for line, source in zip(results, sources_of(results, folder), strict=True)
    )
    return render(
        "review.html",
        title=results[0].id if len(results) == 1 else f"{len(results)} transcripts",
        recordings=recordings,
        families=(+families).most_common(),
        has_audio=any(line.audio for line in results),
    )


def _paragraphs(transcript: Transcript) -> Iterator[dict[str, Any]]:
    def fits(first: int, stop: int) -> bool:
        return (
            stop - first <= _PARAGRAPH_WORDS
            and seconds_between(transcript, first, stop) <= _PARAGRAPH_SECONDS
        )

    for span in pieces(transcript, fits):
        part = transcript.sliced(*span)
        yield {"times": part.span_of_time(), "marks": marks(part)}
