"""The limits on a recording, far above real ones. A header past them would ask for endless time or memory."""

from pathlib import Path

from speechner.errors import SpeechnerError

MIN_RATE, MAX_RATE = 1_000, 1_000_000
MAX_CHANNELS = 64
# Late sound and holes take no room in a file, so a tiny one could hold years of them.
MAX_HOLE_HOURS = 12


def check_rate_and_channels(path: Path, rate: int, channels: int) -> None:
    """Raise `SpeechnerError` if a file states a rate, in hertz, or a number of channels past the limits."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise SpeechnerError(
            f"{path}: its header states a rate of {rate:,} Hz, "
            f"and only {MIN_RATE:,} to {MAX_RATE:,} Hz is read; is it damaged?"
        )
    if channels > MAX_CHANNELS:
        raise SpeechnerError(
            f"{path}: its header states {channels:,} channels, "
            f"and at most {MAX_CHANNELS} are read; is it damaged?"
        )
