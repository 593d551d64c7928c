"""The taggers by name, their settings, and training one. Each is imported only when chosen."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, FilePath

from speechner.annotation.transcript import Transcript
from speechner.errors import SpeechnerError, UsageError
from speechner.settings import Settings
from speechner.tagging.kinds import SHIPPED_TAGGER as SHIPPED_TAGGER
from speechner.tagging.kinds import TAGGER_KINDS as TAGGER_KINDS
from speechner.tagging.kinds import imported, load_tagger
from speechner.tagging.labellers.bilstm_settings import BilstmSettings
from speechner.tagging.labellers.boosting_settings import BoostingSettings
from speechner.tagging.labellers.crf import CrfSettings
from speechner.tagging.labellers.labeller import Labelled, Labeller
from speechner.tagging.labellers.windowed.settings import NETWORK_NAMES, NetworkChoice, WindowSettings
from speechner.tagging.labellers.word_classes import WordClasses
from speechner.tagging.schemes.binary import Binary
from speechner.tagging.schemes.cascade import Cascade
from speechner.tagging.schemes.one_pass import OnePass
from speechner.tagging.schemes.scheme_tagger import Scheme, SchemeTagger
from speechner.tagging.tagger import Tagger
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.tagger import TransformerTagger

log = logging.getLogger(__name__)


class TaggerSettings(Settings):
    crf: CrfSettings = CrfSettings()
    bilstm: BilstmSettings = BilstmSettings()
    transformer: TransformerSettings = TransformerSettings()
    window: WindowSettings = WindowSettings()
    boosting: BoostingSettings = BoostingSettings()
    # A line per member of a class: the class, then its words.
    word_classes: FilePath | None = None

    def of_tagger(self, name: str) -> Settings:
        """The settings that the tagger `name` reads. Raises `UsageError` if there is no such tagger."""
        return TAGGERS[_known(name)].settings(self)

    def reseeded(self, offset: int) -> Self:
        """With every tagger's seed raised by `offset`."""
        tables = self.model_dump(include={"bilstm", "transformer", "window", "boosting"})
        for table in tables.values():
            table.get("training", table)["seed"] += offset
        return self.model_validate(dict(self) | tables)


class TaggerRow(NamedTuple):
    """How a tagger is trained.

    `trainer` names a function as `module:name`, under `speechner.tagging`. It is given the training set, the
    dev set, what `settings` picks, a folder for checkpoints and the device. With a `scheme`, it trains the
    labeller of one pass. Without one, it trains the whole tagger.
    """

    trainer: str
    settings: Callable[[TaggerSettings], Settings]
    scheme: Callable[[Sequence[Transcript], TaggerSettings], Scheme] | None = None
    max_lines: Callable[[TaggerSettings], int | None] = lambda _: None


def _cascade(train: Sequence[Transcript], settings: TaggerSettings) -> Scheme:
    return Cascade()


def _one_pass(train: Sequence[Transcript], settings: TaggerSettings) -> Scheme:
    return OnePass.of(train, None)


def _capped_one_pass(train: Sequence[Transcript], settings: TaggerSettings) -> Scheme:
    return OnePass.of(train, settings.crf.max_joined_tags)


def _binary(train: Sequence[Transcript], settings: TaggerSettings) -> Scheme:
    return Binary.of(train)


def _window_network(name: str) -> TaggerRow:
    return TaggerRow(
        "labellers.windowed.labeller:train_window_network",
        lambda settings: NetworkChoice.model_validate(dict(settings.window) | {"network": name}),
        _one_pass,
    )


TRANSFORMER = "3pass-transformer"
_CRF = "labellers.crf:train_labeller", attrgetter("crf")
_SLOT_ROWS = {
    "boosting": TaggerRow("labellers.boosting_training:train_labeller", attrgetter("boosting"), _one_pass),
    **{name: _window_network(name) for name in NETWORK_NAMES},
}
TAGGERS = {
    "binary-crf": TaggerRow(*_CRF, _binary, attrgetter("crf.max_binary_lines")),
    "1pass-crf": TaggerRow(*_CRF, _capped_one_pass),
    "3pass-crf": TaggerRow(*_CRF, _cascade),
    "3pass-bilstm-crf": TaggerRow("labellers.bilstm:train_bilstm", attrgetter("bilstm"), _cascade),
    TRANSFORMER: TaggerRow("transformer.adaptation:train_or_adapt", attrgetter("transformer")),
    **_SLOT_ROWS,
    **{f"3pass-{name}": row._replace(scheme=_cascade) for name, row in _SLOT_ROWS.items()},
}
TAGGER_NAMES, SLOT_TAGGERS = tuple(TAGGERS), tuple(_SLOT_ROWS)


def _known(name: str) -> str:
    if name not in TAGGERS:
        raise UsageError(f"no tagger {name!r}; choose from {', '.join(TAGGERS)}")
    return name


TaggerName = Annotated[str, AfterValidator(_known)]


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
    """Train the tagger `name`, one of `TAGGER_NAMES`, on the trees of `train`, and return it.

    A network keeps its best epoch on `dev`, and its checkpoints in `workdir`, from which a second call
    resumes. `spoken` prepares the tagger for a CTC recogniser's words; the transformer always learns those
    too. The tags of `parts_of_speech` become features. `init` is the folder of a transformer to start from.

    Raises `UsageError` for an unknown name or an unsuitable `init`, and `SpeechnerError` if `train` holds
    no entity.
    """
    row = TAGGERS[_known(name)]
    parent = _parent(name, init) if init else None
    _check_labels(train, dev, parent.description["labels"] if parent else ())
    trainer, own, scheme_for = imported(row.trainer), row.settings(settings), row.scheme
    if scheme_for is None:
        return trainer(train, dev, own, workdir, device, **({"init": parent} if parent else {}))
    passes = count(1)

    def train_pass(train: Labelled, dev: Labelled) -> Labeller:
        return trainer(train, dev, own, workdir / f"pass{next(passes)}", device)

    return SchemeTagger.train(
        train[: row.max_lines(settings)],
        dev,
        lambda transcripts: scheme_for(transcripts, settings),
        train_pass,
        spoken=spoken,
        parts_of_speech=parts_of_speech,
        word_classes=WordClasses.read(settings.word_classes) if settings.word_classes else None,
    )


def _parent(name: str, folder: Path) -> TransformerTagger:
    parent = load_tagger(folder, "cpu")
    if name != TRANSFORMER or not isinstance(parent, TransformerTagger):
        raise UsageError(f"only a {TRANSFORMER} can start from a tagger, which must be one too")
    return parent


def _check_labels(train: Sequence[Transcript], dev: Sequence[Transcript], inherited: Sequence[str]) -> None:
    known = {
        entity.label for transcript in train if not transcript.unannotated for entity, _ in transcript.nodes()
    }
    known.update(inherited)
    if not known:
        raise SpeechnerError('the training set holds no entity: give each line its tree in a "tagged" field')
    labels = (entity.label for transcript in dev for entity, _ in transcript.nodes())
    if unknown := Counter(label for label in labels if label not in known):
        counts = ", ".join(f"{label} ({count})" for label, count in unknown.most_common())
        log.warning("dev holds labels that train lacks, which count as errors: %s", counts)
