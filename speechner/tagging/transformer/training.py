"""Training the transformer tagger."""

import logging
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from speechner.annotation.inline import to_inline
from speechner.annotation.transcript import Transcript
from speechner.storage.digests import digest_of
from speechner.storage.pretrained import fetch
from speechner.tagging.tagger import languages_of
from speechner.tagging.transformer.dev_score import dev_figures
from speechner.tagging.transformer.heads import Heads
from speechner.tagging.transformer.level_targets import IGNORED, LevelTargets, Targets
from speechner.tagging.transformer.name_swaps import NameSwaps
from speechner.tagging.transformer.network import TaggerNetwork
from speechner.tagging.transformer.packed_encoder import pack_rows
from speechner.tagging.transformer.possessives import split_possessives
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.styles import as_spoken, as_written, draw_style
from speechner.tagging.transformer.subwords import WINDOW, SubwordReader, Window
from speechner.tagging.transformer.tagger import TransformerTagger, predict
from speechner.tagging.transformer.transfer import inherited_weights
from speechner.training.device import choose_device, choose_precision
from speechner.training.loop import fit
from speechner.training.settings import defining_settings

log = logging.getLogger(__name__)

# How many lines a passage joins. Long ones teach the tagger to read running text and cut windows.
_PASSAGE_LINES = (1, 1, 1, 1, 1, 1, 2, 2, 3, 6)
_CENTRING_LINES = 24
# The output layers must learn a new label from a few lines, while the rest should forget little.
_INHERITED = ("encoder.", "heads.0.hidden", "heads.1.hidden", "heads.2.hidden")
_INHERITED_RATE = 0.1
# A row holds a whole window with its two special subwords, or several short ones.
_ROW = WINDOW + 2


class _Item(NamedTuple):
    window: Window
    targets: Targets


def train_transformer(
    train: Sequence[Transcript],
    dev: Sequence[Transcript],
    settings: TransformerSettings,
    workdir: Path,
    device: str,
    init: TransformerTagger | None = None,
) -> TransformerTagger:
    """The best epoch on `dev`. `workdir` keeps the checkpoint and the curves, and a second call resumes.

    With `init` it starts from that tagger, and keeps its labels beside any new ones.
    """
    chosen = choose_device(device)
    settings = settings.model_copy(update=init.shape) if init else settings
    torch.manual_seed(settings.training.seed)
    task = _TaggingTask([item for item in train if item.words], dev, settings, init)
    task.network.compute_in(choose_precision(settings.training.precision, chosen))
    trained = sum(parameter.numel() for parameter in task.network.parameters() if parameter.requires_grad)
    log.info("training %.1fM parameters on %d lines, on %s", trained / 1e6, len(task.train), chosen)
    slower = dict.fromkeys(_INHERITED, settings.training.inherited_rate or _INHERITED_RATE)
    fit(task, settings.training, workdir, chosen, slower if init else None)
    local = Path(settings.encoder)
    description = {
        "encoder": str(local.resolve()) if local.is_dir() else settings.encoder,
        "precision_on_cpu": settings.precision_on_cpu,
        "languages": sorted({*languages_of(train), *(init.languages if init else ())}),
        "labels": task.targets.labels,
        "tags": [tag_set.tags for tag_set in task.targets.tag_sets],
        "splits_possessives": True,
    }
    if init and "rules" in init.description:
        description["rules"] = init.description["rules"]
    return TransformerTagger(description, task.network.exported(), device)


class _TaggingTask:
    def __init__(
        self,
        train: Sequence[Transcript],
        dev: Sequence[Transcript],
        settings: TransformerSettings,
        init: TransformerTagger | None,
    ) -> None:
        self.train, self.settings = train, settings
        self.dev = [*dev, *map(as_spoken, dev)] if settings.restyle else list(dev)
        self.targets = LevelTargets(train, init.description["tags"]) if init else LevelTargets(train)
        self.origin = init and digest_of(
            value.flatten()[:64].tolist() for _, value in sorted(init.weights.items())
        )
        folder = fetch(settings.encoder)
        self.reader = SubwordReader(folder)
        self.network = TaggerNetwork(folder, self.targets.tag_sets, settings)
        self._rows: list[list[_Item]] = []
        self._swaps = NameSwaps(train if settings.training.swapped_share else ())
        if init:
            self.network.start_from(inherited_weights(init, self.targets, train))
            return
        sample = (self.reader.windows(line.tokens)[0] for line in train[:: 1 + len(train) // _CENTRING_LINES])
        with torch.no_grad():
            vectors = [self.network.eval().encode([window.ids])[0, window.positions] for window in sample]
        self.network.centre = torch.cat(vectors).mean(dim=0).half().float()

    def identity(self) -> dict[str, Any]:
        return {
            "labels": self.targets.labels,
            "training data": digest_of([to_inline(item), sorted(item.unannotated)] for item in self.train),
            "dev data": digest_of(map(to_inline, self.dev)),
            "initial weights": self.origin,
            **defining_settings(self.settings),
        }

    def plan(self, random: np.random.Generator) -> list[list[int]]:
        training = self.settings.training
        shuffled = (self.train[index] for index in random.permutation(len(self.train)))
        lines = [
            line for line in shuffled if not line.unannotated or random.random() < training.partial_share
        ]
        if training.swapped_share:
            lines = [
                self._swaps.swapped(line, random) if random.random() < training.swapped_share else line
                for line in lines
            ]
        items: list[_Item] = []
        while lines:
            style = draw_style(random) if self.settings.restyle else as_written
            passage = [style(lines.pop()) for _ in range(min(len(lines), random.choice(_PASSAGE_LINES)))]
            items += self._cut([split_possessives(line) for line in passage if line.words])
        rows = pack_rows([len(item.window.ids) for item in items], _ROW)
        self._rows = [[items[index] for index in row] for row in rows]
        order, step = random.permutation(len(rows)).tolist(), max(1, round(training.batch_subwords / _ROW))
        return [order[first : first + step] for first in range(0, len(order), step)]

    def _cut(self, passage: Sequence[Transcript]) -> Iterator[_Item]:
        columns = [np.concatenate(column) for column in zip(*map(self.targets.of, passage), strict=True)]
        for window in self.reader.windows([token for line in passage for token in line.tokens]):
            rows = slice(window.first, window.first + len(window.positions))
            yield _Item(window, Targets(*(column[rows] for column in columns)))

    def load(self, batches: Sequence[Sequence[int]], epoch: int) -> Iterator[list[list[_Item]]]:
        return ([self._rows[index] for index in batch] for batch in batches)

    def loss(self, rows: list[list[_Item]]) -> torch.Tensor:
        def joined(arrays: Sequence[np.ndarray]) -> torch.Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(self.network.device)

        states = self.network.encode_packed([[item.window.ids for item in row] for row in rows], _ROW)
        batch = [item for row in rows for item in row]
        starts = (
            start
            for number, row in enumerate(rows)
            for start in accumulate((len(item.window.ids) for item in row[:-1]), initial=number * _ROW)
        )
        positions = [start + item.window.positions for start, item in zip(starts, batch, strict=True)]
        vectors = self.network.standardised(states.flatten(0, 1).index_select(0, joined(positions)))
        roots, inner, leaves, *contexts = map(joined, zip(*(item.targets for item in batch), strict=True))
        first, *lower = self.network.heads
        total = -first(vectors).log_softmax(dim=1).masked_fill(~roots, -torch.inf).logsumexp(dim=1).sum()
        for head, context, tags in zip(lower, contexts, (inner, leaves), strict=True):
            logits = head(torch.cat([vectors, context.to(vectors.dtype)], dim=1))
            total = total + cross_entropy(logits, tags, ignore_index=IGNORED, reduction="sum")
        return total / len(vectors)

    @torch.no_grad()
    def evaluate(self) -> dict[str, float | None]:
        if not self.dev:
            return {}
        heads = Heads(self.targets.tag_sets, self.network.exported())
        dev = list(map(split_possessives, self.dev))
        found = predict(dev, self.reader, lambda rows: self.network.encode(rows).cpu().numpy(), heads)
        return dev_figures(dev, found)
