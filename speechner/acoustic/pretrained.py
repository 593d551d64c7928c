"""A shorthand for an acoustic model whose front end is a pretrained encoder."""

from collections.abc import Mapping
from typing import Any

from speechner.acoustic.front_ends.catalogue import front_end_for
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.settings import EncoderSettings, FeatureSettings, NetworkSettings
from speechner.decoding.units import Units


class PretrainedModel(AcousticModel):
    """Without `config` it starts from the publisher's weights. With it, the caller loads its own."""

    def __init__(
        self,
        units: Units,
        features: FeatureSettings,
        architecture: NetworkSettings,
        encoder: EncoderSettings,
        config: Mapping[str, Any] | None = None,
    ) -> None:
        saved = {"encoder_config": config} if config else None
        super().__init__(units, front_end_for(features, encoder, saved), architecture)
