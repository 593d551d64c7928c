"""From manifest lines to training examples. Every clip is checked before training starts."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from speechner.acoustic.clip_checks import SoundClip, check_clips
from speechner.acoustic.clip_copies import Clip, ClipCopy
from speechner.acoustic.front_ends.catalogue import front_end_for
from speechner.acoustic.front_ends.front_end import FrontEnd
from speechner.acoustic.settings import AcousticSettings
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.manifest import Utterance
from speechner.decoding.units import Units, frames_needed
from speechner.errors import SpeechnerError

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
    copy: ClipCopy | None = None

    @property
    def size(self) -> int:
        """Its weight in a batch's loss."""
        return 1 if self.encoded is None else max(1, len(self.encoded))

    def samples(self) -> np.ndarray:
        return self.copy.samples() if self.copy else read_samples(self.audio, self.offset, self.duration)


def _clip_of(utterance: Utterance) -> Clip | None:
    return Clip(utterance.audio, utterance.offset, utterance.duration) if utterance.audio else None


def _checked(
    utterance: Utterance,
    outcomes: Mapping[Clip, SoundClip | str],
    units: Units,
    settings: AcousticSettings,
    front_end: FrontEnd,
    copies: Path | None,
) -> Example:
    """`outcomes` lacks the clips whose stated duration is too long."""
    if (clip := _clip_of(utterance)) is None:
        raise SpeechnerError('it has no "audio_filepath"')
    if isinstance(sound := outcomes.get(clip), str):
        raise SpeechnerError(sound)
    limit = settings.training.max_clip_seconds
    duration = sound.sample_count / SAMPLE_RATE if sound else clip.duration or 0
    if duration > limit:
        raise SpeechnerError(f"it lasts {duration:.1f} s, more than training.max_clip_seconds ({limit:g})")
    transcript = utterance.transcript
    encoded = None if units.unknown_in(transcript) else np.array(units.encode(transcript), np.int16)
    frames = front_end.output_frames(round(duration * SAMPLE_RATE), settings.network)
    if duration < _MIN_SECONDS or (encoded is not None and frames_needed(encoded.tolist()) > frames):
        raise SpeechnerError(f"{duration:.2f} s is too short for its text and tags")
    copy = ClipCopy(clip, copies, sound.digest) if copies and sound and sound.needs_decoding else None
    return Example(clip.audio, clip.offset, duration, transcript, encoded, copy)


def check_examples(
    utterances: Sequence[Utterance],
    units: Units,
    settings: AcousticSettings,
    split: str,
    copies: Path | None = None,
) -> list[Example]:
    """The usable clips. The log names the others, and too many of them raise `SpeechnerError`.

    The clips that are slow to read get a copy in the folder `copies`.
    """
    front_end, limit = front_end_for(settings.features, settings.encoder), settings.training.max_clip_seconds
    clips = [clip for clip in map(_clip_of, utterances) if clip and (clip.duration or 0) <= limit]
    outcomes = check_clips(clips, f"checking {split}", copies, limit)
    examples = []
    unknown: Counter[str] = Counter()
    for utterance in utterances:
        unknown += units.unknown_in(utterance.transcript)
        try:
            examples.append(_checked(utterance, outcomes, units, settings, front_end, copies))
        except SpeechnerError as error:
            log.warning("%s clip %s is left out: %s", split, utterance.id, error)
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
