"""The two families of CTC model, and choosing between them. Only the family in hand is imported.

An `AcousticModel` spells its words from frames of audio. A `TransducerModel` takes them from Parakeet.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from speechner.acoustic.settings import AcousticSettings
from speechner.acoustic.word_head.head import KIND, WordHead
from speechner.corpora.manifest import Utterance
from speechner.recognisers.sources import is_parakeet
from speechner.recognisers.transducer_ctc.model import TransducerModel
from speechner.storage.model_folder import read_description
from speechner.storage.runtime import check_device

if TYPE_CHECKING:
    from speechner.acoustic.model import AcousticModel

CtcModel: TypeAlias = "AcousticModel | TransducerModel"


def load_ctc_model(folder: Path, device: str = "cpu", feature_folder: Path | None = None) -> CtcModel:
    """Open the folder that a model's `save` wrote. `feature_folder` is the one that its training filled."""
    if read_description(folder)["kind"] == KIND:
        return TransducerModel(WordHead.load(folder), check_device(device), feature_folder)
    from speechner.acoustic.model import AcousticModel
    from speechner.training.device import choose_device

    chosen = choose_device(device)
    return AcousticModel.load(folder).to(chosen)


def learns_from_text(settings: AcousticSettings, init: CtcModel | None = None) -> bool:
    """Whether the model will be built on Parakeet, whose head can also learn from lines with no audio."""
    if init:
        return isinstance(init, TransducerModel)
    return settings.encoder is not None and is_parakeet(settings.encoder.name)


def train_ctc_model(
    train: Iterable[Utterance],
    dev: Iterable[Utterance],
    settings: AcousticSettings,
    workdir: Path,
    *,
    init: Any = None,
    **options: Any,
) -> CtcModel:
    """`train_acoustic`, for the family of `init`, or else the one that the settings' encoder asks for."""
    if learns_from_text(settings, init):
        from speechner.recognisers.transducer_ctc.training import train_on_transducer

        return train_on_transducer(train, dev, settings, workdir, init=init, **options)
    from speechner.acoustic.training import train_acoustic

    return train_acoustic(train, dev, settings, workdir, init=init, **options)
