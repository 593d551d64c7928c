"""The two inputs that hold one utterance on each line: plain text, and the manifest."""

from speechner.annotation.tokens import from_text
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance, parse_manifest
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines


def read_plain_lines(file: InputFile) -> list[Utterance]:
    """The lines that are not blank, named by their rank from 1."""
    lines = []
    for rank, (number, text) in enumerate(numbered_lines(file.text), 1):
        try:
            lines.append(Utterance(str(rank), from_text(text)))
        except SpeechnerError as error:
            raise SpeechnerError(f"{file.name}, line {number}: {error}") from error
    return lines


def read_manifest_lines(file: InputFile) -> list[Utterance]:
    return parse_manifest(file.text, file.name, file.folder)
