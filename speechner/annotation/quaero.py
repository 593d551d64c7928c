"""The Quaero label inventory: 44 types, `noisy-entities` and 28 components. Also our identifiers."""

from speechner.annotation.transcript import Transcript

_SUBTYPES = {
    "pers": "ind coll other unk",
    "func": "ind coll other unk",
    "org": "ent adm other unk",
    "loc": "adm.town adm.reg adm.nat adm.sup phys.geo phys.hydro phys.astro "
    "oro fac add.phys add.elec other unk",
    "prod": "object art media fin soft award serv doctr rule other unk",
    "time": "date.abs date.rel hour.abs hour.rel other unk",
}
TYPES = frozenset(
    {"amount", "event"}
    | {f"{name}.{subtype}" for name, text in _SUBTYPES.items() for subtype in text.split()}
)
NOISY = "noisy-entities"
_COMPONENTS = """
    name name.nickname kind qualifier extractor demonym demonym.nickname val unit object range-mark
    name.first name.middle name.last title
    day week month year century millenium reference-era time-modifier
    address-number po-box zip-code other-address-component award-cat
"""
COMPONENTS = frozenset(_COMPONENTS.split())
LABELS = TYPES | COMPONENTS | {NOISY}
# Our own family, for what the scheme has no label for. Its entities have no components.
IDENTIFIERS = frozenset(
    f"id.{kind}" for kind in ("social", "iban", "card", "plate", "document", "reference", "number")
)


def family(label: str) -> str:
    """`loc` for `loc.adm.town`."""
    return label.partition(".")[0]


def belongs_to(label: str, prefix: str) -> bool:
    """Whether `label` is `prefix` or one of its sub-types."""
    return label == prefix or label.startswith(f"{prefix}.")


def types_only(transcript: Transcript) -> Transcript:
    """Without components. A label outside the inventory counts as a type."""
    return transcript.keeping(lambda label: label not in COMPONENTS)
