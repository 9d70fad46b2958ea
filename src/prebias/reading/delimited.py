"""Delimited text, through Arrow's streaming reader."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from prebias.errors import InputError, option
from prebias.reading.header import SEARCHED_ROWS, Header, find_header
from prebias.reading.limits import check_archive, check_expansion
from prebias.reading.options import Reading

BLOCK = 4 * 2**20  # No row may be longer.
_END = "\0"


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


def _squeezed(text: str) -> str:
    """Cells that any whitespace separates, with one space between them."""
    text = text.replace("\t", " ").replace("\r\n", "\n")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace("\n ", "\n").replace(" \n", "\n").strip(" ")


class Delimited:
    """A file whose separator and header row are those that show the wanted columns."""

    def __init__(self, path: Path, wanted: Sequence[str], reading: Reading) -> None:
        self.path, self.reading = path, reading
        head = self._text().read(BLOCK // 2).removeprefix("\ufeff")
        if "\0" in head[:40]:
            raise InputError(
                f"{path} is not {reading.encoding} text, nor named as another format that prebias "
                f"reads. If it was saved as Unicode text, add {option('encoding', 'utf-16')}."
            )
        csv.field_size_limit(max(csv.field_size_limit(), BLOCK))
        layouts = {separator: self._layout(head, separator, wanted) for separator in ",;\t| "}

        def fit(separator: str) -> tuple[int, int]:
            """Names hold spaces too, so spaces separate only where nothing else will do."""
            header = layouts[separator][0]
            return header.found, 0 if separator == " " else len(header.names)

        self.separator = max(layouts, key=fit)
        self.header, self.skipped_lines = layouts[self.separator]

    def _text(self) -> io.TextIOWrapper:
        content: Any = Content(self.path)
        return io.TextIOWrapper(content, self.reading.encoding, newline="")

    def _rows(self, lines: Iterator[str], separator: str) -> Any:
        quoting: Any = csv.QUOTE_NONE if self.reading.quotes == "text" else csv.QUOTE_MINIMAL
        lines = map(_squeezed, lines) if separator == " " else lines
        return csv.reader(lines, delimiter=separator, quoting=quoting)

    def _layout(self, head: str, separator: str, wanted: Sequence[str]) -> tuple[Header, int]:
        reader, rows, ends = self._rows(io.StringIO(head, newline=""), separator), [], [0]
        for row in islice(reader, SEARCHED_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
        header = find_header(rows, wanted, self.reading.columns)
        return header, ends[header.first_row]

    def _is_blank(self, line: str) -> bool:
        return not line.strip(f'{self.separator}" \t\r\n')

    def batches(self, indices: Sequence[int]) -> Iterator[list[pa.Array]]:
        names = [str(index) for index in range(len(self.header.names))]
        kept = [names[index] for index in indices]
        content = source = Content(self.path)
        if self.separator == " ":
            text = _squeezed(content.read().decode(self.reading.encoding))
            source = pa.BufferReader(text.encode(self.reading.encoding))
        layout = arrow_csv.ReadOptions(
            block_size=BLOCK,
            skip_rows=self.skipped_lines,
            column_names=names,
            encoding=self.reading.encoding,
        )
        syntax = arrow_csv.ParseOptions(
            delimiter=self.separator,
            quote_char=False if self.reading.quotes == "text" else '"',
            newlines_in_values=True,
            invalid_row_handler=lambda row: "skip" if self._is_blank(row.text) else "error",
        )
        as_text = arrow_csv.ConvertOptions(
            include_columns=kept, column_types=dict.fromkeys(kept, pa.string())
        )
        rows = 0
        try:
            for batch in arrow_csv.open_csv(source, layout, syntax, as_text):
                rows += len(batch)
                yield batch.columns
        except pa.ArrowInvalid:
            if self._check_lines():  # Arrow names no line, and takes no rows for a fault.
                raise
        if content.quoted and rows != content.lines - self.skipped_lines:
            self._check_lines()

    def _records(self) -> Iterator[tuple[int, list[str], list[str]]]:
        """Each row's line number, the lines that it spans, and its cells."""
        number, spanned = self.skipped_lines + 1, []

        def lines() -> Iterator[str]:
            for line in chain(islice(self._text(), self.skipped_lines, None), [_END]):
                spanned.append(line)
                yield line

        with suppress(csv.Error):
            for cells in self._rows(lines(), self.separator):
                if spanned == [_END]:
                    return
                if spanned[-1] == _END or sum(map(len, spanned)) > BLOCK:
                    break
                if not all(map(self._is_blank, spanned)):
                    yield number, spanned, cells
                number += len(spanned)
                spanned = []
        raise InputError(
            f"Line {number:,} of {self.path} has a quotation mark that is never closed, or is past "
            f"the limit of {BLOCK // 2**20} MB. If the file's quotation marks are ordinary text, "
            f"add {option('quotes', 'text')}."
        )

    def _check_lines(self) -> int:
        """Count the rows, slowly, and name a faulty line: by number, as it may be personal."""
        width, rows, tall, swallowing = len(self.header.names), 0, 0, []
        for number, lines, cells in self._records():
            rows, tall = rows + 1, tall + (len(lines) > 1)
            if len(lines) > 1 and all(line.count(self.separator) == width - 1 for line in lines):
                swallowing.append(number)
                if self.reading.quotes is None:
                    continue
            if len(cells) != width:
                raise InputError(
                    f"Line {number:,} of {self.path} has {len(cells)} of the table's {width} "
                    f"cells. Mend or remove that line; a cell that holds {self.separator!r} needs "
                    "quotation marks."
                )
        if 2 * len(swallowing) > tall and self.reading.quotes is None:
            raise InputError(
                f"A quotation mark on line {swallowing[0]:,} of {self.path} makes one cell of "
                f"lines that look like rows. If they are rows, add {option('quotes', 'text')}; "
                f"if they are one cell, {option('quotes', 'cells')}."
            )
        return rows
