"""The steps of the clips of a training set, heard once and kept on disk for every epoch and phase."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from speechner import workers
from speechner.acoustic.word_head.steps import Alternative, Steps
from speechner.annotation.transcript import Word
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.progress import progress_bar
from speechner.recognisers.recognition import Request
from speechner.recognisers.transducer_ctc.front_end import ParakeetFrontEnd
from speechner.storage.atomic import write_bytes
from speechner.storage.digests import digest_of, file_state

log = logging.getLogger(__name__)

# Part of each file's name. Raise it when the steps change, so that older files are not used.
_VERSION = 1


def heard_clips(
    front_end: ParakeetFrontEnd, lines: Sequence[Utterance], folder: Path
) -> list[Steps | SpeechnerError]:
    """The steps of each line, or the error in their place. A stopped run goes on with what is missing."""
    model = [_VERSION, front_end.prepare().name, front_end.retries]

    def path_of(line: Utterance) -> Path:
        assert line.audio is not None
        state = file_state(line.audio.resolve()) if line.audio.is_file() else [line.audio]
        name = digest_of([*model, *state, line.offset, line.duration, line.language])
        return folder / "steps" / name[:2] / f"{name}.safetensors"

    def hear(share: Sequence[Utterance]) -> Iterator[SpeechnerError | None]:
        with progress_bar("hearing", len(share)) as advance:
            for line, outcome in zip(share, front_end.steps(map(Request.of, share)), strict=True):
                advance(1)
                if isinstance(outcome, SpeechnerError):
                    yield outcome
                else:
                    _write(path_of(line), outcome[0])
                    yield None

    ranks = workers.by_leader(lambda: [at for at, line in enumerate(lines) if not path_of(line).exists()])
    outcomes = workers.in_shares([lines[rank] for rank in ranks], hear) if ranks else ()
    errors = dict(zip(ranks, outcomes, strict=True))
    return [errors.get(rank) or _read(path_of(line)) for rank, line in enumerate(lines)]


def _write(path: Path, steps: Steps) -> None:
    words = [[word.text, word.start, word.end, word.confidence, word.glued] for word in steps.words]
    sounds = np.zeros(0, np.float16) if steps.sounds is None else steps.sounds
    write_bytes(path, save({"sounds": sounds}, {"steps": json.dumps([words, steps.alternatives])}))


def _read(path: Path) -> Steps:
    with safe_open(path, "numpy") as file:
        (words, alternatives), sounds = json.loads(file.metadata()["steps"]), file.get_tensor("sounds")
    return Steps(
        tuple(Word(*fields) for fields in words),
        sounds if sounds.size else None,
        [tuple(Alternative(*item) for item in own) for own in alternatives],
    )
