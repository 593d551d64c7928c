"""Reading an input that is already in memory, in any format."""

from pathlib import Path

from speechner.corpora.formats import INPUT_FORMATS as INPUT_FORMATS
from speechner.corpora.formats import read_input, read_labelled
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance

read_recognised = read_labelled


def parse_text_input(text: str, path: Path | None, input_format: str | None = None) -> list[Utterance]:
    """As `read_input`, for a text that is already in memory. `path` is None for standard input."""
    file = InputFile(path, may_be_prose=True)
    file.data = text.encode(errors="replace")
    return read_input(file, input_format)
