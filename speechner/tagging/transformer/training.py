"""Training the transformer tagger."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from speechner.annotation.inline import to_inline
from speechner.annotation.transcript import Transcript
from speechner.scoring.report import score_corpus
from speechner.storage.digests import digest_of
from speechner.storage.pretrained import fetch
from speechner.tagging.tagger import languages_of
from speechner.tagging.transformer.heads import Heads
from speechner.tagging.transformer.level_targets import IGNORED, LevelTargets, Targets
from speechner.tagging.transformer.network import TaggerNetwork
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.styles import as_spoken, as_written, draw_style
from speechner.tagging.transformer.subwords import SubwordReader, Window
from speechner.tagging.transformer.tagger import TransformerTagger, predict
from speechner.tagging.transformer.transfer import inherited_weights
from speechner.training.batching import pack_by_size
from speechner.training.device import choose_device, choose_precision
from speechner.training.loop import fit
from speechner.training.settings import defining_settings

log = logging.getLogger(__name__)

# How many lines a passage joins. Long ones teach the tagger to read running text and cut windows.
_PASSAGE_LINES = (1, 1, 1, 1, 1, 1, 2, 2, 3, 6)
_CENTRING_LINES = 24
# The output layers must learn a new label from a few lines, while the rest should forget little.
_INHERITED_RATES = dict.fromkeys(("encoder.", "heads.0.hidden", "heads.1.hidden", "heads.2.hidden"), 0.1)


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
    fit(task, settings.training, workdir, chosen, _INHERITED_RATES if init else None)
    local = Path(settings.encoder)
    description = {
        "encoder": str(local.resolve()) if local.is_dir() else settings.encoder,
        "precision_on_cpu": settings.precision_on_cpu,
        "languages": sorted({*languages_of(train), *(init.languages if init else ())}),
        "labels": task.targets.labels,
        "tags": [tag_set.tags for tag_set in task.targets.tag_sets],
    }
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
        self._items: list[_Item] = []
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
        self._items = []
        while lines:
            style = draw_style(random) if self.settings.restyle else as_written
            passage = [style(lines.pop()) for _ in range(min(len(lines), random.choice(_PASSAGE_LINES)))]
            self._items += self._cut([line for line in passage if line.words])
        return pack_by_size([len(item.window.ids) for item in self._items], training.batch_subwords, random)

    def _cut(self, passage: Sequence[Transcript]) -> Iterator[_Item]:
        columns = [np.concatenate(column) for column in zip(*map(self.targets.of, passage), strict=True)]
        for window in self.reader.windows([token for line in passage for token in line.tokens]):
            rows = slice(window.first, window.first + len(window.positions))
            yield _Item(window, Targets(*(column[rows] for column in columns)))

    def load(self, batches: Sequence[Sequence[int]], epoch: int) -> Iterator[list[_Item]]:
        return ([self._items[index] for index in batch] for batch in batches)

    def loss(self, batch: list[_Item]) -> torch.Tensor:
        def joined(arrays: Sequence[np.ndarray]) -> torch.Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(self.network.device)

        states = self.network.encode([item.window.ids for item in batch])
        positions = [row * states.shape[1] + item.window.positions for row, item in enumerate(batch)]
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
        heads = Heads(self.targets.tag_sets, self.network.exported())
        found = predict(self.dev, self.reader, lambda rows: self.network.encode(rows).cpu().numpy(), heads)
        ids = [str(index) for index in range(len(self.dev))]
        score = score_corpus(
            dict(zip(ids, self.dev, strict=True)), dict(zip(ids, found, strict=True)), normalise=False
        )
        return {"dev_f1": score.f1, "dev_error": score.cost if score.ser is None else score.ser}
