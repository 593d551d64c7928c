"""The size of a corpus of shows, beside the paper's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from speechner.annotation.levels import LEVELS, to_levels
from speechner.corpora.broadcast.shows import Show
from speechner.corpora.manifest import Utterance
from speechner.languages.spoken import spoken_form
from speechner.scoring.rates import per_cent
from speechner.tagging.schemes.one_pass import joined_tags

# The hours are the paper's, and the shows those of ETAPE's official lists.
_PAPER = {"train": (44, 22), "dev": (15, 7), "test": (15, 7), "quaero": (None, 100)}
_PAPER_TAGS = {"level 1": 96, "level 2": 187, "level 3": 57, "joined": 1690}


class Statistics:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._tags: list[set[str]] = [set() for _ in range(LEVELS + 1)]

    def count(self, part: str, show: Show) -> list[Utterance]:
        """Add a show to a split or to an extra corpus, and give its lines."""
        counts = self._counts[part]
        counts.update(shows=1, matched=show.matched, aligned=show.words, left_out=show.left_out)
        for line in show.lines:
            slots = sum(1 for _ in line.transcript.nodes())
            counts.update(milliseconds=round(1000 * (line.duration or 0)), words=len(line.words), slots=slots)
            if slots and part not in ("dev", "test"):
                for seen, tags in zip(
                    self._tags, [*to_levels(line.transcript), joined_tags(line.transcript)], strict=True
                ):
                    seen.update(tags)
        return show.lines

    def tables(
        self, train: Sequence[Utterance], held_out: Mapping[str, Sequence[Utterance]], beside_paper: bool
    ) -> dict[str, list[dict[str, Any]]]:
        known = set(_entities(train))
        parts = []
        for part in dict.fromkeys(["train", *self._counts]):
            counts, (shows, hours) = self._counts[part], _PAPER.get(part.lower(), (None, None))
            unseen = [entity not in known for entity in _entities(held_out.get(part, ()))]
            parts.append(
                {
                    "part": part,
                    "shows": counts["shows"],
                    **({"official_shows": shows} if beside_paper else {}),
                    "hours": counts["milliseconds"] / 3.6e6,
                    "paper_hours": hours,
                    "tokens": counts["words"],
                    "slots": counts["slots"],
                    "share_matched": per_cent(counts["matched"], counts["aligned"]),
                    "segments_left_out": counts["left_out"],
                    "share_of_entities_not_in_train": per_cent(sum(unseen), len(unseen)),
                }
            )
        tags = [
            {"tag_set": name, "here": len(seen), "paper": paper}
            for (name, paper), seen in zip(_PAPER_TAGS.items(), self._tags, strict=True)
        ]
        return {"corpus": parts, "training_tags": tags}


def _entities(lines: Sequence[Utterance]) -> Iterator[tuple[str, str]]:
    """The label and the spoken form of each outermost entity."""
    for line in lines:
        said = spoken_form(line.transcript, line.language)
        yield from ((entity.label, said.text_of(entity)) for entity in said.entities)
