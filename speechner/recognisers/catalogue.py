"""The table of back ends, and the one function that opens any recogniser from its name or folder."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from speechner.errors import SpeechnerError, UsageError
from speechner.recognisers import sources
from speechner.recognisers.recognition import Recogniser
from speechner.storage.model_folder import DESCRIPTION, read_description

DEFAULT_RECOGNISER = "parakeet+large-v3-turbo"
# These say how to run, or what to expect. A back end that has no use for one is not given it.
_ADVISORY_OPTIONS = frozenset({"device", "jobs", "language"})
_PRETRAINED_OPTIONS = ("device", "language", "hints")


@dataclass(frozen=True)
class Backend:
    """One kind of recogniser.

    `kind` is also the kind of the model folders that it saves. `opener` takes a source and any of `options`;
    it is a function, or its `module:name` if importing it is slow. `claims` says whether a source is its own.
    """

    kind: str
    opener: Callable[..., Recogniser] | str
    claims: Callable[[str], bool] = lambda source: False
    options: tuple[str, ...] = ()


# The first that claims a source opens it. Whisper takes any name that is left.
BACKENDS = [
    Backend(
        sources.CTC,
        "speechner.recognisers.ctc:open_ctc",
        options=("device", "jobs", "hints", "lm", "beam", "nbest"),
    ),
    Backend(sources.KALDI, "speechner.recognisers.kaldi.recogniser:open_kaldi", options=("jobs",)),
    Backend("ctm", "speechner.recognisers.imported_ctm:CtmRecogniser", sources.is_ctm),
    Backend(
        sources.SECOND_OPINION,
        "speechner.recognisers.second_opinion:SecondOpinionRecogniser",
        lambda source: all(sources.split_pair(source)),
        _PRETRAINED_OPTIONS,
    ),
    Backend(
        sources.PARAKEET,
        "speechner.recognisers.parakeet.recogniser:ParakeetRecogniser",
        sources.is_parakeet,
        _PRETRAINED_OPTIONS,
    ),
    Backend(
        sources.WHISPER,
        "speechner.recognisers.whisper.recogniser:WhisperRecogniser",
        lambda source: True,
        _PRETRAINED_OPTIONS,
    ),
]


def register_recogniser(backend: Backend) -> None:
    """Add a back end, which then serves `load(asr=...)`, recipes and pipeline folders.

    Args:
        backend: Its description. It is asked about a source before the built-in ones.
    """
    BACKENDS.insert(0, backend)


def open_recogniser(source: str | os.PathLike[str] = DEFAULT_RECOGNISER, **options: Any) -> Recogniser:
    """Open a recogniser. Pretrained weights are fetched and loaded only when they are first needed.

    Args:
        source: A name that `--asr` takes, a CTM, or a model folder that holds a recogniser or a pipeline.
        options: `device`, `jobs`, `language`, `hints`, and those of the back end, such as a CTC model's
            `lm`, `beam` and `nbest`. One that is None or empty counts as not given.

    Raises:
        UsageError: The source is unknown, or its back end does not take one of the options.
        SpeechnerError: The folder holds no recogniser, or is damaged.
    """
    backend, source = _backend_of(os.fspath(source))
    given = {name: value for name, value in options.items() if value not in (None, "", (), [], {})}
    if refused := sorted(given.keys() - _ADVISORY_OPTIONS - set(backend.options)):
        takers = " or ".join(other.kind.upper() for other in BACKENDS if refused[0] in other.options)
        raise UsageError(
            f"the recogniser {source} takes no option {refused[0]!r}"
            + (f", which serves a {takers} model" if takers else "")
        )
    opener = resolve_name(backend.opener) if isinstance(backend.opener, str) else backend.opener
    return opener(source, **{name: given[name] for name in backend.options if name in given})


def _backend_of(source: str) -> tuple[Backend, str]:
    folder = Path(source)
    if not (folder / DESCRIPTION).is_file():
        return next(backend for backend in BACKENDS if backend.claims(source)), source
    description = read_description(folder)
    if description["kind"] == sources.PIPELINE:
        return _backend_of(str(folder / sources.PIPELINE_RECOGNISER))
    for backend in BACKENDS:
        if backend.kind == description["kind"]:
            # A pretrained recogniser's folder only names its weights.
            return backend, str(description.get("source", source))
    raise SpeechnerError(f"{folder} holds a model of kind {description['kind']!r}, not a recogniser")
