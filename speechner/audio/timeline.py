"""Placing a sound track's frames at the times that a player shows."""

import logging
from pathlib import Path

from speechner.audio.limits import MAX_HOLE_HOURS
from speechner.errors import SpeechnerError

log = logging.getLogger(__name__)

# Containers round their timestamps. FFmpeg's resampler ignores the same difference.
_JITTER_SECONDS = 0.1
# A codec's own delay shifts the first timestamp by a few milliseconds.
_START_JITTER_SECONDS = 0.01
# A longer step back is a clock that starts again, as where two files were joined.
_LONGEST_OVERLAP_SECONDS = 0.5
# So is a longer step forward, in a format whose clock may do that.
_LONGEST_STREAM_HOLE_SECONDS = 3600


class Timeline:
    """Compares each frame's timestamp with the time at which the sound before it ended.

    `origin` is the timestamp that a player shows as 0:00; None takes that of the first frame.
    """

    def __init__(self, path: Path, origin: float | None, clock_may_jump: bool) -> None:
        self._origin = origin
        self._path = path
        self._clock_may_jump = clock_may_jump
        self._hole_seconds = 0.0

    def start_of(self, first_timestamp: float) -> float:
        """The time of the track's first frame."""
        late = 0.0 if self._origin is None else first_timestamp - self._origin
        late = late if late > _START_JITTER_SECONDS else 0.0
        self._origin = first_timestamp - late
        return late

    def gap_before(self, timestamp: float | None, end: float) -> float:
        """The seconds of silence between `end` and a frame. They are negative if the frame overlaps."""
        if timestamp is None:
            return 0.0
        if self._origin is None:
            self._origin = timestamp - end
        gap = timestamp - self._origin - end if end else self.start_of(timestamp)
        if end and abs(gap) <= _JITTER_SECONDS:
            return 0.0
        jumped = self._clock_may_jump and gap > _LONGEST_STREAM_HOLE_SECONDS
        if jumped:
            log.warning(
                "%s: its clock jumps by %.0f s at %.2f s; times run on without the jump", self._path, gap, end
            )
        if jumped or gap < -_LONGEST_OVERLAP_SECONDS:
            self._origin += gap
            return 0.0
        self._hole_seconds += max(0.0, gap)
        if self._hole_seconds > 3600 * MAX_HOLE_HOURS:
            raise SpeechnerError(
                f"{self._path}: its timestamps leave over {MAX_HOLE_HOURS} hours without sound, "
                "which is the limit; is it damaged?"
            )
        return gap
