"""ELAN's `.eaf`. Only annotations that are aligned with time are read."""

import logging
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from speechner.audio.folders import recording_beside
from speechner.corpora.corrected.tier_names import LINES, SPEAKER_TIERS, tier_name
from speechner.corpora.corrected.tiers import Interval, from_tiers
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.xml import read_xml

log = logging.getLogger(__name__)

LANGUAGE_PROPERTY = "speechner.language"
_SHARED = (LINES, *SPEAKER_TIERS)


class _Media(NamedTuple):
    """A linked recording: where it may be, and its millisecond at which ELAN's time line starts."""

    places: list[Path]
    origin: int


def read_elan(path: Path, recording: Path | None = None) -> list[Utterance]:
    """The lines of an ELAN file, timed from the start of its recording.

    A file may link several recordings, each with its own offset. The times are for the one that is named like
    `recording`, or else for the first that is found. Raises `SpeechnerError` if the file holds no timed tree.
    """
    root = read_xml(path)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise SpeechnerError(f"{path}: not an ELAN file: it starts with <{root.tag}>")
    audio, origin = _recording(root, path, recording)
    language = root.findtext(f"HEADER/PROPERTY[@NAME='{LANGUAGE_PROPERTY}']")
    participants = {
        tier.get("TIER_ID", ""): name
        for tier in root.iter("TIER")
        if (name := tier.get("PARTICIPANT", "").strip())
    }
    extent = (origin / 1000, None)
    return from_tiers(_tiers(root, path, origin), path, audio, language or None, extent, participants)


def _milliseconds(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,12}\s*", text) else None


def _tiers(root: Element, path: Path, origin: int) -> dict[str, list[Interval]]:
    slots = {
        slot.get("TIME_SLOT_ID"): _milliseconds(slot.get("TIME_VALUE")) for slot in root.iter("TIME_SLOT")
    }
    tiers: dict[str, list[Interval]] = {}
    untimed: dict[str, int] = {}
    for tier in root.iter("TIER"):
        name = tier.get("TIER_ID", "")
        # A tier that depends on another comments on it, and must not pass for one more speaker.
        if tier.get("PARENT_REF") and not tier_name(name).may_be_a_speakers and name not in _SHARED:
            continue
        intervals, count = tiers.setdefault(name, []), len(tier.findall("*/REF_ANNOTATION"))
        for item in tier.iter("ALIGNABLE_ANNOTATION"):
            start, end = (slots.get(item.get(f"TIME_SLOT_REF{side}")) for side in "12")
            if start is None or end is None:
                count += 1
            else:
                text = item.findtext("ANNOTATION_VALUE") or ""
                intervals.append(Interval((origin + start) / 1000, (origin + end) / 1000, text))
        if count:
            untimed[name] = count
    # Glosses and notes have no times, and do no harm. Words and entities that are left out would.
    heard = {own.speaker for name in tiers if (own := tier_name(name)).holds_words and tiers[name]}
    for name, count in untimed.items():
        own, fault = tier_name(name), f"{count} annotations of the tier {name!r} have no times of their own"
        has_stand_in = not tiers[name] and own.speaker in heard
        if (own.holds_words and not has_stand_in) or re.fullmatch(r"entit[^\W_]*[\W_]*\d*", own.content):
            raise SpeechnerError(f"{path}: {fault}")
        if own.holds_entities:
            log.warning("%s: %s, and are left out", path, fault)
    return tiers


def _recording(root: Element, path: Path, wanted: Path | None) -> tuple[Path | None, int]:
    """The recording that the times are for, if it is found, and its origin."""
    linked = [_media(item, path) for item in root.iterfind("HEADER/MEDIA_DESCRIPTOR")]
    found = next((file for media in linked for file in media.places if file.is_file()), None)
    audio = found or recording_beside(path)
    for choice in filter(None, (wanted, audio)):
        for media in linked:
            if any(file.name == choice.name for file in media.places):
                own = next((file for file in media.places if file.is_file()), choice)
                if choice is not wanted and any(other.origin != media.origin for other in linked):
                    log.warning("%s links recordings with different offsets; its times are for %s", path, own)
                return own, media.origin
    return audio, linked[0].origin if linked else 0


def _media(descriptor: Element, path: Path) -> _Media:
    origin = _milliseconds(written := descriptor.get("TIME_ORIGIN") or "0")
    if origin is None:
        raise SpeechnerError(f"{path}: TIME_ORIGIN must be a count of milliseconds, not {written!r}")
    links = filter(None, (descriptor.get("RELATIVE_MEDIA_URL"), descriptor.get("MEDIA_URL")))
    names = (re.sub(r"^file:(//)?(/(?=[A-Za-z]:))?", "", link) for link in links)
    # ELAN does not escape its paths, but other programs do.
    return _Media([path.parent / form for name in names for form in (name, unquote(name))], origin)
