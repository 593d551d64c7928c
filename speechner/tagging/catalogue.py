"""The taggers by name: training one, and opening a saved one. Each is imported only when chosen."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, FilePath

from speechner.annotation.transcript import Transcript
from speechner.errors import SpeechnerError, UsageError
from speechner.settings import Settings
from speechner.storage.locations import PACKAGE
from speechner.storage.model_folder import read_description
from speechner.tagging.labellers import bilstm_settings, boosting_settings
from speechner.tagging.labellers.bilstm_settings import BilstmSettings
from speechner.tagging.labellers.boosting_settings import BoostingSettings
from speechner.tagging.labellers.crf import CrfLabeller, CrfSettings
from speechner.tagging.labellers.labeller import Labelled, Labeller
from speechner.tagging.labellers.windowed import settings as window_settings
from speechner.tagging.labellers.windowed.settings import NETWORK_NAMES, NetworkChoice, WindowSettings
from speechner.tagging.labellers.word_classes import WordClasses
from speechner.tagging.schemes.binary import Binary
from speechner.tagging.schemes.cascade import Cascade
from speechner.tagging.schemes.one_pass import OnePass
from speechner.tagging.schemes.scheme_tagger import Scheme, SchemeTagger
from speechner.tagging.tagger import Tagger
from speechner.tagging.transformer import tagger as transformer
from speechner.tagging.transformer.settings import TransformerSettings

log = logging.getLogger(__name__)

SHIPPED_TAGGER = PACKAGE / "models" / "french"
SLOT_TAGGERS = ("boosting", *NETWORK_NAMES)
TRANSFORMER = "3pass-transformer"
TAGGER_NAMES = (
    *("binary-crf", "1pass-crf", "3pass-crf", "3pass-bilstm-crf", TRANSFORMER),
    *SLOT_TAGGERS,
    *(f"3pass-{name}" for name in SLOT_TAGGERS),
)
_SCHEMES: dict[str, Callable[..., Scheme]] = {
    Cascade.kind: Cascade,
    OnePass.kind: OnePass,
    Binary.kind: Binary,
}
TAGGER_KINDS = (*_SCHEMES, transformer.KIND)


def _known(name: str) -> str:
    if name not in TAGGER_NAMES:
        raise UsageError(f"no tagger {name!r}; choose from {', '.join(TAGGER_NAMES)}")
    return name


TaggerName = Annotated[str, AfterValidator(_known)]


class TaggerSettings(Settings):
    crf: CrfSettings = CrfSettings()
    bilstm: BilstmSettings = BilstmSettings()
    transformer: TransformerSettings = TransformerSettings()
    window: WindowSettings = WindowSettings()
    boosting: BoostingSettings = BoostingSettings()
    # A line per member of a class: the class, then its words.
    word_classes: FilePath | None = None

    def of_tagger(self, name: str) -> Settings:
        method = name.removeprefix("3pass-")
        if method in NETWORK_NAMES:
            return NetworkChoice.model_validate(dict(self.window) | {"network": method})
        tables = {"transformer": self.transformer, "bilstm-crf": self.bilstm, "boosting": self.boosting}
        return tables.get(method, self.crf)

    def reseeded(self, offset: int) -> Self:
        """With every tagger's seed raised by `offset`."""
        tables = self.model_dump(include={"bilstm", "transformer", "window", "boosting"})
        for table in tables.values():
            table.get("training", table)["seed"] += offset
        return self.model_validate(dict(self) | tables)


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
    init: Path | None = None,
) -> Tagger:
    """`spoken` prepares it for a CTC recogniser's words. The transformer always learns those too."""
    own = settings.of_tagger(_known(name))
    parent = load_tagger(init, "cpu") if init else None
    if parent and not (name == TRANSFORMER and isinstance(parent, transformer.TransformerTagger)):
        raise UsageError(f"only a {TRANSFORMER} can start from a tagger, which must be one too")
    assert parent is None or isinstance(parent, transformer.TransformerTagger)
    known = {
        entity.label for transcript in train if not transcript.unannotated for entity, _ in transcript.nodes()
    }
    known.update(parent.description["labels"] if parent else ())
    if not known:
        raise SpeechnerError('the training set holds no entity: give each line its tree in a "tagged" field')
    labels = (entity.label for transcript in dev for entity, _ in transcript.nodes())
    if unknown := Counter(label for label in labels if label not in known):
        counts = ", ".join(f"{label} ({count})" for label, count in unknown.most_common())
        log.warning("dev holds labels that train lacks, which count as errors: %s", counts)
    if name == TRANSFORMER:
        from speechner.tagging.transformer.training import train_transformer

        return train_transformer(train, dev, settings.transformer, workdir, device, parent)
    passes = count(1)

    def trainer(train: Labelled, dev: Labelled) -> Labeller:
        return _train_labeller(train, dev, own, workdir / f"pass{next(passes)}", device)

    def scheme_for(transcripts: Sequence[Transcript]) -> Scheme:
        if name.startswith("3pass-"):
            return Cascade()
        if name == "binary-crf":
            return Binary.of(transcripts)
        return OnePass.of(transcripts, settings.crf.max_joined_tags if name == "1pass-crf" else None)

    train = train[: settings.crf.max_binary_lines] if name == "binary-crf" else train
    classes = WordClasses.read(settings.word_classes) if settings.word_classes else None
    return SchemeTagger.train(
        train, dev, scheme_for, trainer, spoken=spoken, parts_of_speech=parts_of_speech, word_classes=classes
    )


def _train_labeller(
    train: Labelled, dev: Labelled, settings: Settings, workdir: Path, device: str
) -> Labeller:
    if isinstance(settings, CrfSettings):
        return CrfLabeller.train(train, dev, settings)
    if isinstance(settings, BoostingSettings):
        from speechner.tagging.labellers.boosting_training import train_boosting

        return train_boosting(train, settings)
    if isinstance(settings, BilstmSettings):
        from speechner.tagging.labellers.bilstm import train_bilstm

        return train_bilstm(train, dev, settings, workdir, device)
    from speechner.tagging.labellers.windowed.labeller import train_window_network

    assert isinstance(settings, NetworkChoice)
    return train_window_network(train, dev, settings, workdir, device)


def load_tagger(folder: Path = SHIPPED_TAGGER, device: str = "auto") -> Tagger:
    kind = read_description(folder)["kind"]
    if kind == transformer.KIND:
        return transformer.TransformerTagger.load(folder, device)
    if kind in _SCHEMES:
        return SchemeTagger.load(folder, _SCHEMES[kind], partial(_load_labeller, device=device))
    raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, not a tagger")


def _load_labeller(folder: Path, device: str) -> Labeller:
    kind = read_description(folder)["kind"]
    if kind == bilstm_settings.KIND:
        from speechner.tagging.labellers.bilstm import BilstmLabeller

        return BilstmLabeller.load(folder, device)
    if kind == window_settings.KIND:
        from speechner.tagging.labellers.windowed.labeller import WindowLabeller

        return WindowLabeller.load(folder, device)
    if kind == boosting_settings.KIND:
        from speechner.tagging.labellers.boosting import BoostingLabeller

        return BoostingLabeller.load(folder)
    return CrfLabeller.load(folder)
