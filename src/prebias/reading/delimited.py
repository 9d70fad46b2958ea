"""Delimited text, through Arrow's streaming reader."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv as arrow_csv

from prebias.errors import InputError, option
from prebias.reading.content import BLOCK, Content, stream_csv
from prebias.reading.header import SEARCHED_ROWS, Header, find_header
from prebias.reading.options import Reading

_END = "\0"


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
        content = Content(self.path)
        source: io.BufferedIOBase = content
        if self.separator == " ":
            text = _squeezed(content.read().decode(self.reading.encoding))
            source = io.BytesIO(text.encode(self.reading.encoding))
        layout = arrow_csv.ReadOptions(
            block_size=BLOCK,
            skip_rows=self.skipped_lines,
            column_names=names,
            encoding=self.reading.encoding,
        )
        syntax = {
            "delimiter": self.separator,
            "quote_char": False if self.reading.quotes == "text" else '"',
            "newlines_in_values": True,
        }
        as_text = arrow_csv.ConvertOptions(
            include_columns=kept, column_types=dict.fromkeys(kept, pa.string())
        )
        rows = 0
        try:
            for batch in stream_csv(source, layout, syntax, as_text, self._is_blank):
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
                counted = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
                raise InputError(
                    f"Line {number:,} of {self.path} has {counted}, and the table {width}. "
                    f"Mend or remove that line. A cell that holds {self.separator!r} needs "
                    "quotation marks, and a column of row names needs a name in the header."
                )
        if 2 * len(swallowing) > tall and self.reading.quotes is None:
            raise InputError(
                f"A quotation mark on line {swallowing[0]:,} of {self.path} makes one cell of "
                f"lines that look like rows. If they are rows, add {option('quotes', 'text')}; "
                f"if they are one cell, {option('quotes', 'cells')}."
            )
        return rows
