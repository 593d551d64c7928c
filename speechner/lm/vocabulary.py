"""Listing a language model's words, which kenlm's Python module cannot do."""

import gzip
import mmap
from itertools import dropwhile, islice, takewhile
from pathlib import Path

_BINARY_MAGIC = b"mmap lm "
GZIP_MAGIC = b"\x1f\x8b"


def read_vocabulary(path: Path) -> list[str]:
    """The words of an ARPA file, gzipped or not, or of a kenlm binary file."""
    with path.open("rb") as file:
        magic = file.read(len(_BINARY_MAGIC))
        file.seek(0)
        if magic == _BINARY_MAGIC:
            # The file ends with the words, `<unk>` first, each followed by a zero byte.
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                start = data.rfind(b"<unk>\0")
                words = data[start:].split(b"\0")[:-1] if start >= 0 else []
        else:
            lines = gzip.GzipFile(fileobj=file) if magic.startswith(GZIP_MAGIC) else file
            entries = islice(dropwhile(lambda line: line.strip() != b"\\1-grams:", lines), 1, None)
            unigrams = takewhile(lambda line: not line.startswith(b"\\"), entries)
            words = [line.split()[1] for line in unigrams if line.strip()]
    return [word.decode(errors="replace") for word in words]
