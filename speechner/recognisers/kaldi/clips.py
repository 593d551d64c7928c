"""The features of a set of clips, in shards that programs work on side by side."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from speechner.audio.reading import SAMPLE_RATE, AudioReader, Recording, read_samples
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.recognisers.kaldi.features import FROM_WAVES, MIN_SAMPLES, wave_entry
from speechner.recognisers.kaldi.workspace import Workspace
from speechner.storage.digests import digest_of, file_state

log = logging.getLogger(__name__)

MAX_CLIP_SECONDS = 60
_SHARD_CLIPS = 500


def key_of(rank: int) -> str:
    """The key of a line in Kaldi's tables, which must be sorted and hold no space."""
    return f"{rank:09}"


@dataclass(frozen=True)
class Clips:
    """Shard `1-0` is part 0 of the lines, at speed number 1. Speed number 0 is the recording's own."""

    folder: Workspace
    count: int
    speeds: Sequence[float]

    @property
    def parts(self) -> int:
        return -(-self.count // _SHARD_CLIPS)

    @property
    def shards(self) -> list[str]:
        return [f"{speed}-{part}" for speed, part in product(range(len(self.speeds)), range(self.parts))]

    @property
    def plain_shards(self) -> list[str]:
        return self.shards[: self.parts]

    def sample(self, count: int | None) -> list[str]:
        """The fewest plain shards that hold about `count` lines, or all of them for None."""
        return self.plain_shards[: count and -(-count // _SHARD_CLIPS)]

    @property
    def features(self) -> str:
        """The table of the shard `SHARD`."""
        return f"ark:{self.folder}/SHARD.ark"

    def ranks(self, shard: str) -> range:
        """Its lines are spread over the whole set, so that a few shards are a fair sample."""
        return range(int(shard.partition("-")[2]), self.count, self.parts)

    def frames(self, shards: Sequence[str]) -> int:
        return sum(int(line.split()[1]) for shard in shards for line in self.folder.lines(f"{shard}.frames"))


def extract(root: Workspace, title: str, lines: Sequence[Utterance], speeds: Sequence[float] = ()) -> Clips:
    """The log names the clips that cannot be used. Raises `SpeechnerError` if that is half of them."""
    states = (
        [line.audio and line.audio.exists() and file_state(line.audio.resolve()), line.offset, line.duration]
        for line in lines
    )
    if not lines:
        raise SpeechnerError(f"there is no {title} clip with audio")
    clips = Clips(root.then(title, digest_of(states), speeds), len(lines), (1.0, *speeds))
    root.map(partial(_extract_shard, clips, lines), clips.shards)
    return clips


def _extract_shard(clips: Clips, lines: Sequence[Utterance], shard: str) -> None:
    speed, ranks = clips.speeds[int(shard.partition("-")[0])], clips.ranks(shard)

    def waves() -> Iterator[bytes]:
        faults = []
        for rank in ranks:
            try:
                yield wave_entry(key_of(rank), _at_speed(_samples(lines[rank]), speed))
            except SpeechnerError as error:
                faults.append(f"{lines[rank].id}: {error}")
                if shard in clips.plain_shards:
                    log.warning("the chain recogniser leaves out the clip %s", faults[-1])
        if 2 * len(faults) >= len(ranks):
            raise SpeechnerError(f"half of the clips or more cannot be used, such as {faults[0]}")

    folder = clips.folder
    folder.run(
        shard,
        f"{FROM_WAVES} ark:- | copy-feats --compress=true --write-num-frames=ark,t:{folder}/{shard}.frames "
        f"ark:- ark:{folder}/{shard}.ark",
        waves(),
    )


def _samples(line: Utterance) -> np.ndarray:
    if line.audio is None:
        raise SpeechnerError('it has no "audio_filepath"')
    if (line.duration or 0) <= MAX_CLIP_SECONDS:
        samples = read_samples(line.audio, line.offset, line.duration)
        if MIN_SAMPLES <= len(samples) <= MAX_CLIP_SECONDS * SAMPLE_RATE:
            return samples
    raise SpeechnerError(f"a clip must last from {MIN_SAMPLES / SAMPLE_RATE:g} to {MAX_CLIP_SECONDS} s")


def _at_speed(samples: np.ndarray, speed: float) -> np.ndarray:
    if speed == 1:
        return samples
    return np.concatenate(list(AudioReader(Recording(samples, sample_rate=round(SAMPLE_RATE * speed)))))
