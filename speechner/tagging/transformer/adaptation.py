"""Training a transformer tagger, from nothing or from another that it must not forget."""

import logging
from collections.abc import Sequence
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.tagging.tagger import languages_of
from speechner.tagging.transformer.dev_score import dev_figures
from speechner.tagging.transformer.extension import extend
from speechner.tagging.transformer.replay import draw_replay, report_changes
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.tagger import TransformerTagger
from speechner.tagging.transformer.training import train_transformer

log = logging.getLogger(__name__)

# From this many lines on, there is enough to learn from for the adapters too.
_MANY_LINES = 500


def train_or_adapt(
    train: Sequence[Transcript],
    dev: Sequence[Transcript],
    settings: TransformerSettings,
    workdir: Path,
    device: str,
    init: TransformerTagger | None = None,
) -> TransformerTagger:
    """As `train_transformer`. With `init` and `settings.replay`, it keeps `init`'s trees on other text."""
    if init is None or not settings.replay:
        return train_transformer(train, dev, settings, workdir, device, init)
    replay = draw_replay(settings.replay, settings.training.seed)
    if settings.adapt == "all" or (settings.adapt is None and len(train) >= _MANY_LINES):
        replayed = init.tag(replay.learned)
        tagger = train_transformer([*train, *replayed], dev, settings, workdir, device, init)
        tagger.languages = tagger.description["languages"] = sorted({*languages_of(train), *init.languages})
    else:
        log.info("extending the heads on %d lines, and replaying %d others", len(train), len(replay.learned))
        tagger = extend(init, train, replay.learned, settings)
        if dev:
            figures = dev_figures(list(map(tagger.as_read, dev)), list(map(tagger.as_read, tagger.tag(dev))))
            log.info("dev f1 %.3f, dev error %.3f", figures["dev_f1"] or 0, figures["dev_error"])
    report_changes(init.tag(replay.checked), tagger.tag(replay.checked))
    return tagger
