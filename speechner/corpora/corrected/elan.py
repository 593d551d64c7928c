"""ELAN's `.eaf`. Only annotations that are aligned with time are read."""

from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree.ElementTree import Element

from speechner.audio.folders import recording_beside
from speechner.corpora.corrected.tiers import Interval, from_tiers
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.xml import read_xml

LANGUAGE_PROPERTY = "speechner.language"


def read_elan(path: Path) -> list[Utterance]:
    root = read_xml(path)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise SpeechnerError(f"{path}: not an ELAN file: it starts with <{root.tag}>")
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in root.iter("TIME_SLOT")}
    tiers: dict[str, list[Interval]] = {}
    for tier in root.iter("TIER"):
        name = tier.get("TIER_ID", "")
        untimed = len(tier.findall("*/REF_ANNOTATION"))
        for item in tier.iter("ALIGNABLE_ANNOTATION"):
            times = [slots.get(item.get(f"TIME_SLOT_REF{end}"), "") for end in "12"]
            if all(time.isascii() and time.isdigit() and len(time) < 13 for time in times):
                start, end = (int(time) / 1000 for time in times)
                tiers.setdefault(name, []).append(
                    Interval(start, end, item.findtext("ANNOTATION_VALUE") or "")
                )
            else:
                untimed += 1
        if untimed and name.lower().startswith(("entit", "word", "mot")):
            raise SpeechnerError(
                f"{path}: {untimed} annotations of the tier {name!r} have no times of their own"
            )
        tiers.setdefault(name, [])
    language = root.findtext(f"HEADER/PROPERTY[@NAME='{LANGUAGE_PROPERTY}']")
    return from_tiers(tiers, path, _recording(root, path), language or None)


def _recording(root: Element, path: Path) -> Path | None:
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    links = [] if media is None else [media.get("RELATIVE_MEDIA_URL"), media.get("MEDIA_URL")]
    # ELAN itself does not escape the paths that it writes.
    files = [
        path.parent / name
        for link in links
        if link
        for name in (unquote(urlsplit(link).path), link.removeprefix("file://"))
    ]
    return next((file for file in files if file.is_file()), None) or recording_beside(path)
