"""The taggers by name: training one, and opening a saved one. Each is imported only when chosen."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal, get_args

from speechner.annotation.transcript import Transcript
from speechner.errors import SpeechnerError, UsageError
from speechner.settings import Settings
from speechner.storage.locations import PACKAGE
from speechner.storage.model_folder import read_description
from speechner.tagging import bilstm_settings, transformer
from speechner.tagging.binary import Binary
from speechner.tagging.cascade import Cascade
from speechner.tagging.crf import CrfLabeller, CrfSettings
from speechner.tagging.labeller import Labelled, Labeller
from speechner.tagging.one_pass import OnePass
from speechner.tagging.scheme_tagger import Scheme, SchemeTagger
from speechner.tagging.tagger import Tagger
from speechner.tagging.transformer_settings import TransformerSettings

log = logging.getLogger(__name__)

SHIPPED_TAGGER = PACKAGE / "models" / "french"
TaggerName = Literal["binary-crf", "1pass-crf", "3pass-crf", "3pass-bilstm-crf", "3pass-transformer"]
TAGGER_NAMES = get_args(TaggerName)
_SCHEMES: dict[str, Callable[..., Scheme]] = {
    Cascade.kind: Cascade,
    OnePass.kind: OnePass,
    Binary.kind: Binary,
}
TAGGER_KINDS = (*_SCHEMES, transformer.KIND)


class TaggerSettings(Settings):
    crf: CrfSettings = CrfSettings()
    bilstm: bilstm_settings.BilstmSettings = bilstm_settings.BilstmSettings()
    transformer: TransformerSettings = TransformerSettings()

    def of_tagger(self, name: str) -> Settings:
        return {"3pass-transformer": self.transformer, "3pass-bilstm-crf": self.bilstm}.get(name, self.crf)


def train_tagger(
    name: str,
    train: Sequence[Transcript],
    dev: Sequence[Transcript],
    settings: TaggerSettings,
    workdir: Path,
    *,
    spoken: bool = False,
    parts_of_speech: Labeller | None = None,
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
    passes = count(1)

    def trainer(train: Labelled, dev: Labelled) -> Labeller:
        if name != "3pass-bilstm-crf":
            return CrfLabeller.train(train, dev, settings.crf)
        from speechner.tagging.bilstm_training import train_bilstm

        return train_bilstm(train, dev, settings.bilstm, workdir / f"pass{next(passes)}", device)

    def scheme_for(transcripts: Sequence[Transcript]) -> Scheme:
        if name == "1pass-crf":
            return OnePass.of(transcripts, settings.crf.max_joined_tags)
        return Binary.of(transcripts) if name == "binary-crf" else Cascade()

    return SchemeTagger.train(train, dev, scheme_for, trainer, spoken=spoken, parts_of_speech=parts_of_speech)


def load_tagger(folder: Path = SHIPPED_TAGGER, device: str = "auto") -> Tagger:
    kind = read_description(folder)["kind"]
    if kind == transformer.KIND:
        return transformer.TransformerTagger.load(folder, device)
    if kind in _SCHEMES:
        return SchemeTagger.load(folder, _SCHEMES[kind], partial(_load_labeller, device=device))
    raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, not a tagger")


def _load_labeller(folder: Path, device: str) -> Labeller:
    if read_description(folder)["kind"] != bilstm_settings.KIND:
        return CrfLabeller.load(folder)
    from speechner.tagging.bilstm import BilstmLabeller

    return BilstmLabeller.load(folder, device)
