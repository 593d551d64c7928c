"""What Word's and Excel's files share: they are zip archives, with an author and a date."""

import shutil
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

AUTHOR = "speechner"
# The real date would make each run's file differ, and each run would then back up the file of the last.
DATE = datetime(2000, 1, 1)
_BLOCK_BYTES = 2**20


def repacked(archive: IO[bytes]) -> Iterator[bytes]:
    """The bytes of the archive, compressed, and with `DATE` on every member."""
    with TemporaryFile() as file:
        with ZipFile(archive) as source, ZipFile(file, "w") as target:
            for member in source.infolist():
                dated = ZipInfo(member.filename, DATE.timetuple()[:6])
                dated.compress_type, dated.file_size = ZIP_DEFLATED, member.file_size
                with source.open(member) as content, target.open(dated, "w") as copy:
                    shutil.copyfileobj(content, copy)
        file.seek(0)
        yield from iter(partial(file.read, _BLOCK_BYTES), b"")
