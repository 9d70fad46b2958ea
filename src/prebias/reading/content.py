"""A file's bytes, decompressed as its name says."""

import bz2
import gzip
import io
import lzma
import weakref
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from prebias.errors import InputError
from prebias.reading.limits import check_archive, check_expansion

BLOCK = 4 * 2**20  # No row may be longer.


def _open_zip(path: Path) -> Any:
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unpack the one that you mean.")
        return archive.open(names[0])


OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
    ".zip": _open_zip,
}


class Content(io.BufferedIOBase):
    """A file's bytes, decompressed up to the limit. It counts lines and looks out for quotes."""

    file: Any = io.BytesIO()  # To close, should the real one not open.

    def __init__(self, path: Path) -> None:
        self.path, self.size, self.line_ends, self.quoted, self.tail = path, 0, 0, False, b""
        self.file = OPENERS.get(path.suffix.lower(), lambda path: path.open("rb"))(path)

    def close(self) -> None:
        self.file.close()

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(lambda: self.read(BLOCK), b""))
        block = self.file.read(size)
        self.size += len(block)
        check_expansion(self.path, self.size)
        self.line_ends += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        self.quoted |= b'"' in block
        self.tail = block[-99:] or self.tail
        return block

    read1 = read

    @property
    def lines(self) -> int:
        """The lines read so far, up to the last that holds anything."""
        return self.line_ends - self.tail[len(self.tail.rstrip(b"\r\n")) :].count(b"\n") + 1


def count_lines(path: Path) -> int:
    content = Content(path)
    while content.read(BLOCK):
        pass
    return content.lines


class _Loan(io.BufferedIOBase):
    """All that Arrow gets of Python: a file, which ends once `recalled`, and `judge`.

    Something is put in `returned` once Arrow has let go of both.
    """

    def __init__(
        self, file: Any, is_blank: Callable[[str], bool], recalled: Event, returned: SimpleQueue
    ) -> None:
        self.file, self.is_blank, self.recalled, self.returned = file, is_blank, recalled, returned

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        try:
            return b"" if self.recalled.is_set() else self.file.read(size)
        except Exception:
            self.returned.put(None)  # Arrow reads no more, though the traceback keeps this alive.
            raise

    def judge(self, row: arrow_csv.InvalidRow) -> str:
        return "skip" if self.is_blank(row.text) else "error"


def stream_csv(
    file: Any,
    layout: arrow_csv.ReadOptions,
    syntax: Mapping[str, Any],
    types: arrow_csv.ConvertOptions,
    is_blank: Callable[[str], bool],
) -> Iterator[pa.RecordBatch]:
    """A row with too few or too many cells is an error, unless it `is_blank`.

    Arrow's threads abort the process if Python exits while they hold an object of Python's. So
    they get copies of the file's bytes, and we wait until they have let go of the rest.
    """
    recalled, returned = Event(), SimpleQueue[Any]()
    loan = _Loan(file, is_blank, recalled, returned)
    _watch = weakref.ref(loan, returned.put)
    try:
        yield from arrow_csv.open_csv(
            pa.input_stream(loan, buffer_size=io.DEFAULT_BUFFER_SIZE),
            layout,
            arrow_csv.ParseOptions(**syntax, invalid_row_handler=loan.judge),
            types,
        )
    finally:
        del loan
        recalled.set()
        with suppress(Empty):
            returned.get(timeout=2)
