"""The taggers by name: training one, and opening a saved one. Each is imported only when chosen."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.errors import SpeechnerError, UsageError
from speechner.settings import Settings
from speechner.storage.locations import PACKAGE
from speechner.storage.model_folder import read_description
from speechner.tagging import cascade, transformer
from speechner.tagging.crf import CrfLabeller, CrfSettings
from speechner.tagging.tagger import Tagger
from speechner.tagging.transformer_settings import TransformerSettings

log = logging.getLogger(__name__)

SHIPPED_TAGGER = PACKAGE / "models" / "french"
TAGGER_NAMES = ("3pass-crf", "3pass-transformer")
TAGGER_KINDS = (cascade.KIND, transformer.KIND)


class TaggerSettings(Settings):
    crf: CrfSettings = CrfSettings()
    transformer: TransformerSettings = TransformerSettings()


def train_tagger(
    name: str,
    train: Sequence[Transcript],
    dev: Sequence[Transcript],
    settings: TaggerSettings,
    workdir: Path,
    *,
    spoken: bool = False,
    device: str = "auto",
) -> Tagger:
    """`spoken` prepares it for a CTC recogniser's words. The transformer always learns those too."""
    if name not in TAGGER_NAMES:
        raise UsageError(f"no tagger {name!r}; choose from {', '.join(TAGGER_NAMES)}")
    known = {
        entity.label for transcript in train if not transcript.unannotated for entity, _ in transcript.nodes()
    }
    if not known:
        raise SpeechnerError('the training set holds no entity: give each line its tree in a "tagged" field')
    labels = (entity.label for transcript in dev for entity, _ in transcript.nodes())
    if unknown := Counter(label for label in labels if label not in known):
        counts = ", ".join(f"{label} ({count})" for label, count in unknown.most_common())
        log.warning("dev holds labels that train lacks, which count as errors: %s", counts)
    if name == "3pass-transformer":
        from speechner.tagging.transformer_training import train_transformer

        return train_transformer(train, dev, settings.transformer, workdir, device)
    return cascade.CascadeTagger.train(
        train, dev, partial(CrfLabeller.train, settings=settings.crf), spoken=spoken
    )


def load_tagger(folder: Path = SHIPPED_TAGGER, device: str = "auto") -> Tagger:
    kind = read_description(folder)["kind"]
    if kind == transformer.KIND:
        return transformer.TransformerTagger.load(folder, device)
    if kind == cascade.KIND:
        return cascade.CascadeTagger.load(folder, CrfLabeller.load)
    raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, not a tagger")
