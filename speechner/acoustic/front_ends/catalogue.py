"""The one table of front ends."""

from collections.abc import Mapping
from typing import Any

from speechner.acoustic.front_ends.front_end import FrontEnd
from speechner.acoustic.front_ends.pretrained import FineTunedEncoder, FrozenEncoder
from speechner.acoustic.front_ends.spectrogram import Spectrogram
from speechner.acoustic.settings import EncoderSettings, FeatureSettings
from speechner.errors import SpeechnerError

# The first one that accepts the settings is used.
FRONT_ENDS: list[type[FrontEnd]] = [Spectrogram, FrozenEncoder, FineTunedEncoder]


def front_end_for(
    features: FeatureSettings, encoder: EncoderSettings | None, saved: Mapping[str, Any] | None = None
) -> FrontEnd:
    """The front end that these settings ask for. `saved` is as for `FrontEnd`."""
    return next(option for option in FRONT_ENDS if option.accepts(encoder))(features, encoder, saved)


def saved_front_end(description: Mapping[str, Any]) -> FrontEnd:
    """The front end of a model folder. Raises `SpeechnerError` if none is of the folder's kind."""
    features = FeatureSettings(**description["features"])
    encoder = EncoderSettings(**description["encoder"]) if "encoder" in description else None
    for option in FRONT_ENDS:
        if option.kind == description["kind"] and option.accepts(encoder):
            return option(features, encoder, description)
    raise SpeechnerError(
        f"no front end reads acoustic models of kind {description['kind']!r}: upgrade speechner"
    )
