"""The last step of training a CTC system: choosing the weights of its beam search on dev."""

import logging
import math
from collections.abc import Sequence

import numpy as np

from speechner.acoustic.model import AcousticModel
from speechner.audio.reading import AudioReader, Recording
from speechner.corpora.manifest import Utterance
from speechner.decoding.pool import SearchPool
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tuning import MAX_TUNING_CLIPS, tune
from speechner.errors import SpeechnerError
from speechner.languages.spoken import spoken_form

log = logging.getLogger(__name__)


def tune_search(
    acoustic: AcousticModel,
    search: WeightedSearch,
    dev: Sequence[Utterance],
    language: str | None = None,
    jobs: int = 1,
    max_clips: int = MAX_TUNING_CLIPS,
) -> BeamSettings:
    """The settings under which `search` makes the fewest errors on `dev`, as `acoustic` hears it.

    At most `max_clips` evenly spaced lines are decoded, in `jobs` processes. `language` is that of the lines
    that state none. A line whose audio cannot be read is left out, with a warning.
    """
    clips, references = [], []
    for line in dev[:: max(1, math.ceil(len(dev) / max_clips))]:
        try:
            samples = _samples_of(line)
        except SpeechnerError as error:
            log.warning("dev clip %s is left out of tuning: %s", line.id, error)
            continue
        clips += acoustic.posteriors([samples])
        reference = spoken_form(line.transcript, line.language or language)
        references.append(reference.keeping(acoustic.units.labels.__contains__))
    with SearchPool(search, jobs) as pool:
        return tune(pool, clips, references)


def _samples_of(line: Utterance) -> np.ndarray:
    if line.audio is None:
        raise SpeechnerError('it has no "audio_filepath"')
    reader = AudioReader(Recording(line.audio, line.offset, line.duration))
    return np.concatenate([np.zeros(0, np.float32), *reader])
