"""CSV and TSV files, parsed by Arrow in blocks so that memory stays flat."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import os
import re
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from prebias.data.header import SEARCHED_ROWS, find_header, is_blank
from prebias.errors import InputError
from prebias.reading.limits import check_archive, check_expansion

SEPARATORS = ",;\t|"
_BLOCK = 4 * 2**20
_HEAD = 2**21
_MAX_ROW = 2**22
_THREADS = min(os.cpu_count() or 1, 4)
_END = "\x1fend"


class _RaggedError(Exception):
    """A row has too many or too few cells."""


def _open_zip(path: Path) -> Any:
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unpack the one that you mean.")
        return archive.open(names[0])


_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
    ".zip": _open_zip,
}


def _blocks(path: Path, encoding: str) -> Iterator[bytes]:
    """The file's content as UTF-8."""
    decoder = codecs.getincrementaldecoder(encoding)()
    plain = codecs.lookup(encoding).name == "utf-8"
    size = 0
    with _OPENERS.get(path.suffix.lower(), lambda path: path.open("rb"))(path) as file:
        while block := file.read(_BLOCK):
            size += len(block)
            check_expansion(path, size)
            yield block if plain else decoder.decode(block).encode()


class Delimited:
    """A file whose separator and header row are those that show the wanted columns."""

    def __init__(
        self, path: Path, wanted: Sequence[str], columns: Sequence[str] | None, encoding: str
    ) -> None:
        self.path, self.encoding = path, encoding
        self._rest = _blocks(path, encoding)
        first = next(self._rest, b"").removeprefix(codecs.BOM_UTF8)
        head = list(islice(io.StringIO(self._text(first), newline=""), 4 * SEARCHED_ROWS))
        if any("\0" in line for line in head):
            raise InputError(
                f"{path} holds NUL characters, so it is not {encoding} text. If it was saved as "
                "Unicode text, add --encoding utf-16."
            )
        layouts = []
        for separator in SEPARATORS:
            reader, rows, ends = csv.reader(head, delimiter=separator), [], [0]
            try:
                for row in islice(reader, SEARCHED_ROWS):
                    rows.append(row)
                    ends.append(reader.line_num)
            except csv.Error:
                pass  # A field too long to be in a header.
            header = find_header(rows, wanted, columns)
            layouts.append((header.fit, separator, header.names, ends[header.first_row]))
        _, self.separator, self.names, lines = max(layouts, key=lambda layout: layout[0])
        self._offset = len("".join(head[:lines]).encode())
        self._first = first[self._offset :]

    @staticmethod
    def _text(block: bytes) -> str:
        return codecs.getincrementaldecoder("utf-8")().decode(block[:_HEAD])

    def _parse(self, text: bytes, indices: Sequence[int]) -> pa.Table | None:
        """The rows of `text`, or None if it ends inside quotes, which swallow an added row."""
        names = [str(index) for index in range(len(self.names))]
        kept = [names[index] for index in indices]
        ragged: list[int] = []

        def note(row: Any) -> str:
            cells = row.text.replace('"', "").split(self.separator)
            if not ragged and not is_blank(cells):
                ragged.append(row.actual_columns)
            return "skip"

        whole = text + f"\n{self.separator.join([_END] * len(names))}\n".encode()
        try:
            table = pa.csv.read_csv(
                pa.py_buffer(whole),
                pa.csv.ReadOptions(column_names=names, block_size=len(whole), use_threads=False),
                pa.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=True, invalid_row_handler=note
                ),
                pa.csv.ConvertOptions(
                    include_columns=kept, column_types=dict.fromkeys(kept, pa.string())
                ),
            )
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise UnicodeError("a cell is not valid text") from error
            raise
        if not len(table) or table[0][-1].as_py() != _END:
            return None
        if ragged:
            raise _RaggedError
        if all(pc.min(pc.binary_length(column)).as_py() == 0 for column in table.columns):
            # Spreadsheets save an empty row as separators, which only the text can tell from a
            # row whose wanted cells are empty.
            separator = re.escape(self.separator).encode()
            without, found = re.subn(rb"\n(?:%b)+ *(?=[\r\n]|\Z)" % separator, b"", b"\n" + text)
            if found:
                return self._parse(without, indices)
        return table.slice(0, len(table) - 1)

    def _unclosed(self) -> InputError:
        return InputError(
            f"{self.path} has a quotation mark that is never closed, or a row past the limit of "
            f"{_MAX_ROW // 2**20} MB."
        )

    def _ragged(self, text: bytes) -> InputError:
        """Name the line by its number only: its content may be personal."""
        line, left = 0, self._offset
        for block in _blocks(self.path, self.encoding):
            line += block.removeprefix(codecs.BOM_UTF8).count(b"\n", 0, left)
            if (left := left - len(block)) <= 0:
                break
        lines = io.StringIO(str(text, "utf-8", "replace"), newline="")
        reader = csv.reader(lines, delimiter=self.separator)
        row = next((r for r in reader if len(r) != len(self.names) and not is_blank(r)), [])
        return InputError(
            f"Line {line + reader.line_num:,} of {self.path} has {len(row)} of the "
            f"table's {len(self.names)} cells. Mend or remove that line; a cell that holds "
            f"{self.separator!r} needs quotation marks."
        )

    def _lines(self) -> Iterator[bytes]:
        """The rows after the header, in pieces that end with a line."""
        text, self._first = self._first, b""
        for block in self._rest:
            start = _line_start(text, len(text))
            if len(text) - start > _MAX_ROW:
                raise self._unclosed()
            yield text[:start]
            text = text[start:] + block
        yield text

    def batches(self, indices: Sequence[int]) -> Iterator[pa.Table]:
        """The rows in stretches. Pieces are parsed ahead, on the bet that each starts a row."""
        pieces, open_row = self._lines(), b""
        with ThreadPoolExecutor(_THREADS) as pool:
            started = ((text, pool.submit(self._parse, text, indices)) for text in pieces)
            ahead = deque(islice(started, _THREADS))
            while ahead:
                text, bet = ahead.popleft()
                ahead.extend(islice(started, 1))
                text = open_row + text
                cut = len(text)
                try:
                    table = self._parse(text, indices) if open_row else bet.result()
                    while table is None:
                        cut = _before_quote(text, cut)
                        table = self._parse(text[:cut], indices)
                except _RaggedError:
                    raise self._ragged(text) from None
                open_row = text[cut:]
                if len(open_row) > (_MAX_ROW if ahead else 0):
                    raise self._unclosed()
                self._offset += cut
                yield table


def _line_start(text: bytes, end: int) -> int:
    newline = text.rfind(b"\n", 0, end)
    return max(newline, text.rfind(b"\r", newline + 1, end)) + 1


def _before_quote(text: bytes, cut: int) -> int:
    """The start of the line that opened the quotes which are still open at `cut`."""
    quotes = 0
    while cut and quotes % 2 == 0:
        start = _line_start(text, cut - 1)
        quotes += text.count(b'"', start, cut)
        cut = start
    return cut
