"""The review page: transcripts with their entities, to check by ear."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from speechner.annotation.quaero import COMPONENTS, family
from speechner.corpora.manifest import Utterance
from speechner.export.pages.markup import paragraphs, speaker_hues
from speechner.export.pages.rendering import page_words, render
from speechner.export.pages.sources import sources_of
from speechner.languages.label_names import label_name
from speechner.languages.speaker_names import suggested_names

# The page is written in the first. Its script changes to another if the reader's browser prefers that.
_LANGUAGES = ("en", "fr")


def review_page(results: Sequence[Utterance], folder: Path | None) -> Iterator[str]:
    """The parts of a page in `folder`, where copies of long recordings may be written. None is for a pipe."""
    if not results:
        return iter(())
    labels = Counter(node.label for line in results for node, _ in line.transcript.nodes())
    families: Counter[str] = Counter()
    for label, count in labels.items():
        families[family(label)] += count * (label not in COMPONENTS)
    recordings = (
        {
            "line": line,
            "source": source,
            "paragraphs": paragraphs(line),
            "suggestions": suggested_names(line.transcript),
        }
        for line, source in zip(results, sources_of(results, folder), strict=True)
    )
    return render(
        "review.html",
        ["index.js"],
        title=results[0].id if len(results) == 1 else f"{len(results)} transcripts",
        recordings=recordings,
        families=(+families).most_common(),
        speakers=speaker_hues(results),
        has_audio=any(line.audio for line in results),
        wording={language: _wording(language, [*labels, *families]) for language in _LANGUAGES},
    )


def _wording(language: str, labels: Sequence[str]) -> dict[str, Any]:
    return {
        "words": page_words(language),
        "labels": [(label, label_name(label, language)) for label in labels],
    }
