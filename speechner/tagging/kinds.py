"""The kinds of model folder that taggers write, and opening one. Only the kind in hand is imported."""

from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from speechner.errors import SpeechnerError
from speechner.languages.table import language_of
from speechner.storage.model_folder import read_description
from speechner.tagging.labellers.labeller import Labeller
from speechner.tagging.tagger import Tagger

SHIPPED_TAGGER = language_of(None).tagger


class Kind(NamedTuple):
    """`place` names its class, as `module:name` under `speechner.tagging`.

    The class of a tagger or a labeller has `load(folder, device)`. That of a scheme is a `Scheme`.
    """

    role: Literal["tagger", "scheme", "labeller"]
    place: str


# By the `kind` in a folder's description.
KINDS = {
    "cascade": Kind("scheme", "schemes.cascade:Cascade"),
    "one-pass": Kind("scheme", "schemes.one_pass:OnePass"),
    "binary": Kind("scheme", "schemes.binary:Binary"),
    "transformer": Kind("tagger", "transformer.tagger:TransformerTagger"),
    "crf": Kind("labeller", "labellers.crf:CrfLabeller"),
    "bilstm-crf": Kind("labeller", "labellers.bilstm:BilstmLabeller"),
    "window": Kind("labeller", "labellers.windowed.labeller:WindowLabeller"),
    "boosting": Kind("labeller", "labellers.boosting:BoostingLabeller"),
}
TAGGER_KINDS = tuple(name for name, kind in KINDS.items() if kind.role != "labeller")


def imported(place: str) -> Any:
    """What a row of a table names as `module:name`, under `speechner.tagging`."""
    return resolve_name(f"speechner.tagging.{place}")


def load_tagger(folder: Path = SHIPPED_TAGGER, device: str = "auto") -> Tagger:
    """Open the tagger saved in `folder`, to run on `device`: `auto`, `cpu`, `cuda` or `cuda:N`.

    Raises `SpeechnerError` if the folder is missing or damaged, or holds another kind of model.
    """
    kind = _kind_in(folder, "tagger", "scheme")
    if kind.role == "tagger":
        return imported(kind.place).load(folder, device)
    from speechner.tagging.schemes.scheme_tagger import SchemeTagger

    return SchemeTagger.load(folder, imported(kind.place), partial(_load_labeller, device=device))


def _load_labeller(folder: Path, device: str) -> Labeller:
    return imported(_kind_in(folder, "labeller").place).load(folder, device)


def _kind_in(folder: Path, *roles: str) -> Kind:
    name = read_description(folder)["kind"]
    kind = KINDS.get(str(name))
    if kind is None or kind.role not in roles:
        known = ", ".join(name for name, kind in KINDS.items() if kind.role in roles)
        raise SpeechnerError(
            f"{folder} holds a model of kind {name!r}, not a {roles[0]} that this version knows ({known})"
        )
    return kind
