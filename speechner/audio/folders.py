"""Finding the recordings in a folder."""

from glob import escape
from pathlib import Path

from speechner.storage.extensions import AUDIO_SUFFIXES

# Where web pages keep their copies of recordings.
COPIES_FOLDER = "speechner-audio"


def audio_files(folder: Path) -> list[Path]:
    """The audio and video files at any depth, sorted.

    Hidden ones, such as macOS's `._*`, are left out, and so are the copies that web pages play.
    """
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES
        and not any(part.startswith(".") or part == COPIES_FOLDER for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def recording_beside(path: Path) -> Path | None:
    """The recording of the same name as an annotation file."""
    alike = sorted(path.parent.glob(f"{escape(path.stem)}.*"))
    return next(
        (item for item in alike if item.stem == path.stem and item.suffix.lower() in AUDIO_SUFFIXES), None
    )
