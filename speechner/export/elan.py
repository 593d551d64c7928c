"""ELAN's `.eaf`, version 3.0."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from speechner.corpora.corrected.elan import LANGUAGE_PROPERTY
from speechner.corpora.corrected.tier_names import tier_name
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import link_to
from speechner.export.tiers import to_tiers

_DOCUMENT = {
    "AUTHOR": "speechner",
    # A date is required, and the real one would make each run's file differ.
    "DATE": "2000-01-01T00:00:00Z",
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_TYPE = "default-lt"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_elan(lines: Sequence[Utterance], folder: Path | None) -> Iterator[str]:
    tiers, root = to_tiers(lines), Element("ANNOTATION_DOCUMENT", _DOCUMENT)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if audio := lines[0].audio:
        kind = "audio/x-wav" if audio.suffix.lower() == ".wav" else "audio/*"
        links = {"MEDIA_URL": link_to(audio, None), "RELATIVE_MEDIA_URL": link_to(audio, folder or Path())}
        # ELAN takes what follows `file://` as a path, and does not decode `%20`.
        links = {name: unquote(link) for name, link in links.items()}
        SubElement(header, "MEDIA_DESCRIPTOR", links, MIME_TYPE=kind)
    for name, value in {
        "lastUsedAnnotationId": sum(map(len, tiers.values())),
        LANGUAGE_PROPERTY: lines[0].language,
    }.items():
        SubElement(header, "PROPERTY", NAME=name).text = str(value or "")
    order, numbers, slots = SubElement(root, "TIME_ORDER"), count(1), []
    for name, intervals in tiers.items():
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF=_TYPE, TIER_ID=name)
        if speaker := tier_name(name).speaker:
            tier.set("PARTICIPANT", speaker)
        for item in intervals:
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{next(numbers)}"
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = item.text
            slots += [(item.start, annotation, "TIME_SLOT_REF1"), (item.end, annotation, "TIME_SLOT_REF2")]
    for rank, (seconds, annotation, attribute) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{rank}", TIME_VALUE=str(round(1000 * seconds)))
        annotation.set(attribute, f"ts{rank}")
    SubElement(
        root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=_TYPE, TIME_ALIGNABLE="true"
    )
    indent(root)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
