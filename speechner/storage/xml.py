"""Reading XML with no DTD loaded and no entity expanded."""

from collections.abc import Callable
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from speechner.errors import SpeechnerError
from speechner.storage.text import read_bytes


def scan_xml(
    path: Path,
    start: Callable[[str, dict[str, str]], object],
    end: Callable[[str], object],
    text: Callable[[str], object],
) -> None:
    """Call a handler for each part of the file. A fault that one raises is given its line."""
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = _refuse_entity
    data = read_bytes(path)
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise SpeechnerError(f"{path}, line {error.lineno}: not valid XML: {cause}") from error
    except (SpeechnerError, LookupError, ValueError) as error:
        raise SpeechnerError(f"{path}, line {parser.CurrentLineNumber}: {error}") from error


def read_xml(path: Path) -> Element:
    builder = TreeBuilder()
    scan_xml(path, builder.start, builder.end, builder.data)
    return builder.close()


def _refuse_entity(name: str, *details: object) -> NoReturn:
    raise SpeechnerError(f"the XML entity &{name}; is not expanded: write its text in its place")
