"""From what the user asks for, as in `--speakers`, to the parts of a system that do it."""

import os
from pathlib import Path

from speechner.errors import UsageError
from speechner.recognisers.recognition import Recogniser
from speechner.speakers.channels import ChannelRecogniser
from speechner.speakers.diariser import Diariser
from speechner.speakers.encoders import SpeakerEncoder
from speechner.speakers.given_turns import RttmRecogniser


def add_speakers(
    recogniser: Recogniser,
    speakers: str | int | os.PathLike[str] | None,
    model: str | os.PathLike[str] | SpeakerEncoder | None = None,
    nbest: int = 1,
) -> tuple[Recogniser, list[Diariser]]:
    """The recogniser and the annotators of a system whose words have speakers.

    Args:
        recogniser: The one that hears the words.
        speakers: `auto`, the number of speakers, `channels`, or the path of an RTTM file. None adds nothing.
        model: The speaker encoder for `auto` or a number, as for `open_encoder`.
        nbest: How many hypotheses the recogniser lists.

    Raises:
        UsageError: `speakers` is none of these, or does not go with `model` or `nbest`.
        SpeechnerError: The RTTM file cannot be read.
    """
    choice = str(speakers).strip().lower() if isinstance(speakers, str | int) else ""
    if choice == "auto" or (choice.removeprefix("-").isdecimal() and len(choice) < 10):
        return recogniser, [Diariser(None if choice == "auto" else int(choice), model)]
    if model is not None:
        raise UsageError(
            "a speaker model serves only to tell voices apart: add `--speakers auto`, or a number"
        )
    if speakers is None:
        return recogniser, []
    if choice == "channels":
        if nbest > 1:
            raise UsageError("speakers by channel join several decodings, so they give no n-best list")
        return ChannelRecogniser(recogniser), []
    if not isinstance(speakers, str | os.PathLike) or not os.path.isfile(speakers):  # noqa: PTH113
        raise UsageError(
            f"speakers must be auto, a number, channels or an RTTM file; there is no file {str(speakers)!r}"
        )
    return RttmRecogniser(recogniser, Path(speakers)), []
