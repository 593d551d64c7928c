"""Finding the recordings in a folder."""

from glob import escape
from pathlib import Path

_AUDIO = (
    "aac ac3 aif aifc aiff amr ape au bwf caf flac m4a m4b mka mp2 mp3 oga ogg opus rf64 sph w64 wav wma wv"
)
_VIDEO = "3gp avi flv m4v mkv mov mp4 mpeg mpg mts ogv ts webm wmv"
AUDIO_SUFFIXES = frozenset(f".{suffix}" for suffix in f"{_AUDIO} {_VIDEO}".split())


def audio_files(folder: Path) -> list[Path]:
    """The audio and video files at any depth, sorted. Hidden ones, such as macOS's `._*`, are left out."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def recording_beside(path: Path) -> Path | None:
    """The recording of the same name as an annotation file."""
    alike = sorted(path.parent.glob(f"{escape(path.stem)}.*"))
    return next(
        (item for item in alike if item.stem == path.stem and item.suffix.lower() in AUDIO_SUFFIXES), None
    )
