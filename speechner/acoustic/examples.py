"""From manifest lines to training examples. Every clip is checked before training starts."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from speechner import workers
from speechner.acoustic.front_ends.catalogue import front_end_for
from speechner.acoustic.front_ends.front_end import FrontEnd
from speechner.acoustic.settings import AcousticSettings
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.manifest import Utterance
from speechner.decoding.units import Units, frames_needed
from speechner.errors import SpeechnerError
from speechner.progress import progress_bar

log = logging.getLogger(__name__)

_MIN_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Example:
    """`encoded` is None for a dev clip that the units cannot spell: it is scored, but has no loss."""

    audio: Path
    offset: float
    duration: float
    transcript: Transcript
    encoded: np.ndarray | None

    @property
    def size(self) -> int:
        """Its weight in a batch's loss."""
        return 1 if self.encoded is None else max(1, len(self.encoded))

    def samples(self) -> np.ndarray:
        return read_samples(self.audio, self.offset, self.duration)


def _checked(utterance: Utterance, units: Units, settings: AcousticSettings, front_end: FrontEnd) -> Example:
    if utterance.audio is None:
        raise SpeechnerError('it has no "audio_filepath"')
    limit = settings.training.max_clip_seconds
    duration = utterance.duration
    if duration is None or duration <= limit:
        duration = len(read_samples(utterance.audio, utterance.offset, duration)) / SAMPLE_RATE
    if duration > limit:
        raise SpeechnerError(f"it lasts {duration:.1f} s, more than training.max_clip_seconds ({limit:g})")
    transcript = utterance.transcript
    encoded = None if units.unknown_in(transcript) else np.array(units.encode(transcript), np.int16)
    frames = front_end.output_frames(round(duration * SAMPLE_RATE), settings.network)
    if duration < _MIN_SECONDS or (encoded is not None and frames_needed(encoded.tolist()) > frames):
        raise SpeechnerError(f"{duration:.2f} s is too short for its text and tags")
    return Example(utterance.audio, utterance.offset, duration, transcript, encoded)


def check_examples(
    utterances: Sequence[Utterance], units: Units, settings: AcousticSettings, split: str
) -> list[Example]:
    """The usable clips. The log names the others, and too many of them raise `SpeechnerError`."""
    front_end = front_end_for(settings.features, settings.encoder)

    def outcomes(share: Sequence[Utterance]) -> Iterator[Example | str]:
        with progress_bar(f"checking {split}", len(share)) as advance:
            for utterance in share:
                try:
                    yield _checked(utterance, units, settings, front_end)
                except SpeechnerError as error:
                    yield str(error)
                advance(1)

    examples = []
    unknown: Counter[str] = Counter()
    for utterance, outcome in zip(utterances, workers.in_shares(utterances, outcomes), strict=True):
        unknown += units.unknown_in(utterance.transcript)
        if isinstance(outcome, str):
            log.warning("%s clip %s is left out: %s", split, utterance.id, outcome)
        else:
            examples.append(outcome)
    if unknown:
        counts = ", ".join(f"{name} ({count})" for name, count in unknown.most_common())
        log.warning(
            "%s holds characters or labels that train lacks, which count as errors: %s", split, counts
        )
    if not utterances:
        raise SpeechnerError(f"the {split} manifest is empty")
    if left_out := len(utterances) - len(examples):
        share = left_out / len(utterances)
        summary = f"{left_out} of {len(utterances)} {split} clips ({share:.1%}) are left out"
        if not examples or share > settings.training.max_left_out_share:
            raise SpeechnerError(f"{summary}; mend them, or raise training.max_left_out_share")
        log.warning("%s", summary)
    return examples
