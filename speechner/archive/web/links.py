"""The addresses of recordings and of mentions."""

from urllib.parse import quote


def address(prefix: str, recording: str) -> str:
    """An id may hold any character, so it comes last, and quoted."""
    return f"{prefix}/{quote(recording, safe='')}"


def mention_link(recording: str, span: tuple[int, int], start: float | None, end: float | None) -> str:
    """A mention is named by its times if it has any, since a correction before it moves its words."""
    place = "w={},{}".format(*span) if start is None or end is None else f"t={start:.2f},{end:.2f}"
    return f"{address('/recordings', recording)}#{place}"
