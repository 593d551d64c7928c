"""Naming the kinds of file that are not text, so that a refusal says what the user really gave."""

import re

_AS_TEXT = "save it as plain text first"
_AS_TABLE = "save it as .xlsx or CSV first"
_ZIP = rb"PK\x03\x04.*?"
# A zip file names its members in clear, at its start and at its end.
_KINDS = (
    (_ZIP + rb"word/document", f"a Word document (.docx); {_AS_TEXT}"),
    (_ZIP + rb"xl/workbook\.bin", f"a binary Excel workbook (.xlsb); {_AS_TABLE}"),
    (_ZIP + rb"xl/workbook", "an Excel workbook (.xlsx); save it as CSV first"),
    (_ZIP + rb"ppt/presentation", f"a PowerPoint presentation (.pptx); {_AS_TEXT}"),
    (_ZIP + rb"opendocument\.spreadsheet", f"an OpenDocument spreadsheet (.ods); {_AS_TABLE}"),
    (_ZIP + rb"opendocument\.text", f"an OpenDocument text (.odt); {_AS_TEXT}"),
    (_ZIP, "a zip archive; unpack it first"),
    (
        rb"\xd0\xcf\x11\xe0",
        "an old or password-protected Office file (.xls, .doc); save it as CSV or as text",
    ),
    (rb"%PDF-", f"a PDF document; {_AS_TEXT}"),
    (rb"\{\\rtf", f"an RTF document; {_AS_TEXT}"),
    (rb"ooBinaryFile", 'a binary file of Praat, such as a TextGrid; in Praat, choose "Save as text file"'),
    (rb"\x1f\x8b", "compressed with gzip; unpack it, or end its name with .gz"),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]", "a bzip2, xz, zstd or tar archive; unpack it"),
    (rb"PAR1\x15", "a Parquet table; save it as CSV or JSON Lines first"),
    (rb"\x89PNG|\xff\xd8\xff", "an image"),
    (
        rb"(?:RIFF|RF64).{4}(?:WAVE|AVI )|FORM.{4}AIF|ID3[\2-\4]|fLaC|OggS\0|NIST_1A\n|\0.{3}ftyp"
        rb"|\x1a\x45\xdf\xa3|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]",
        "audio or video; use `speechner decode` to transcribe it",
    ),
)
_SEARCHED = 2**16


def binary_kind(data: bytes) -> str | None:
    """What the file is and what to do with it, if it starts like a known kind that is not text."""
    ends = data[:_SEARCHED] + data[-_SEARCHED:]
    return next((kind for signature, kind in _KINDS if re.match(signature, ends, re.DOTALL)), None)


def is_workbook(data: bytes) -> bool:
    return "(.xlsx)" in (binary_kind(data) or "")
