"""Checking the range of words that a correction names."""

from speechner.annotation.transcript import Transcript
from speechner.archive.web.refusals import Refusal


def check_range(transcript: Transcript, first: int, stop: int) -> None:
    """Raise `Refusal` unless `first` to `stop` (excluded) holds at least one of the transcript's words."""
    if not 0 <= first < stop <= len(transcript.words):
        raise Refusal(
            "no-such-words", f"[{first}, {stop}] is no span of the line's {len(transcript.words)} words"
        )
