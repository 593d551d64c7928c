"""Scoring from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from speechner.annotation.inline import from_inline
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance, read_manifest
from speechner.errors import SpeechnerError
from speechner.scoring.report import Score, score_corpus

Side = str | os.PathLike[str] | Utterance | Iterable[Utterance] | Mapping[str, str | Transcript]


def score(ref: Side, hyp: Side, **options: Any) -> Score:
    """Score predictions against a reference, as `speechner score` does.

    Args:
        ref: The reference: a manifest's path, one result or several, or a mapping from ids to tagged text.
        hyp: The predictions, in any of the same forms. Lines are paired by their ids.
        options: `level`, `language`, `normalise` and `tolerance`, which mean what the command's options do.

    Returns:
        The report, with attributes such as `ser` and `wer`, and `to_dict()` for its JSON form.

    Raises:
        SpeechnerError: A side cannot be read, holds a malformed tree, or repeats an id.
    """
    return score_corpus(_by_id(ref), _by_id(hyp), **options)


def _by_id(side: Side) -> dict[str, Transcript]:
    if isinstance(side, Mapping):
        return {
            str(name): from_inline(item) if isinstance(item, str) else item for name, item in side.items()
        }
    lines = read_manifest(Path(side)) if isinstance(side, str | os.PathLike) else side
    transcripts: dict[str, Transcript] = {}
    for line in [lines] if isinstance(lines, Utterance) else lines:
        if line.id in transcripts:
            raise SpeechnerError(f"the id {line.id!r} is repeated")
        transcripts[line.id] = line.transcript
    return transcripts
