"""Open a file or a data frame as a table, with a library call for each format."""

import csv
import io
import lzma
import os
import struct
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from prebias.errors import InputError, option
from prebias.reading.arff import arff_column, read_arff
from prebias.reading.arrow import from_texts
from prebias.reading.cells import Cells, as_arrow, written
from prebias.reading.content import OPENERS, Content, count_lines
from prebias.reading.delimited import Delimited
from prebias.reading.gathering import gather
from prebias.reading.header import Header
from prebias.reading.options import Reading

_BATCH_ROWS = 2**20
_FORMATS = "delimited text, .parquet, .xlsx and other workbooks, .jsonl, .arff and .dta"
_NOT_TABLES = {
    "json": "JSON",
    "sav zsav por": "SPSS",
    "sas7bdat xpt": "SAS",
    "rds rda rdata": "R",
    "pkl pickle joblib pt pth": "pickle",
    "h5 hdf5 hdf nc mat": "HDF5 or MATLAB",
    "feather arrow ipc orc avro": "Arrow, ORC or Avro",
    "db sqlite sqlite3 duckdb mdb accdb dbf": "database",
    "xml html htm pdf doc docx numbers": "document",
    "tar tgz 7z rar": "archive",
    "png jpg jpeg": "image",
    "npy npz": "NumPy array",
}
_DAMAGE = (OSError, EOFError, ValueError, LookupError, NotImplementedError, struct.error, csv.Error)
_UNPACKING = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


@contextmanager
def explained(where: object, encoding: str = "utf-8") -> Iterator[None]:
    """Turn a library's complaint about a file into an error for the user."""
    try:
        yield
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(
            f"{where} is not {encoding} text. Save it as UTF-8, or name its encoding, such as "
            f"{option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}. If it is no text "
            f"at all, it is not named as a format that prebias reads: {_FORMATS}."
        ) from error
    except (*_DAMAGE, *_UNPACKING) as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise InputError(f"Cannot read {where}: {cause}.") from error


@dataclass(frozen=True)
class Table:
    """An open table, of which no row need be loaded yet. Columns go by their positions."""

    names: list[str]
    batches: Callable[[Sequence[int]], Iterable[Sequence[pa.Array]]]
    rows: int = 0  # Text does not say, and has `count_lines` instead.
    count_lines: Callable[[], int] = int
    list_lengths: Mapping[int, int] = field(default_factory=dict)
    categories: Collection[int] = ()  # Columns that the source declares to be categories.
    row_labels: Collection[int] = ()  # Columns that hold a saved index.
    remarks: Sequence[str] = ()  # What was passed over.
    semicolons: bool = False  # The mark of a place where "1.234" may mean 1234.
    where: str = "the table"

    def read(self, indices: Sequence[int], reading: Reading) -> list[Cells]:
        with explained(self.where, reading.encoding):
            batches, comma = self.batches(indices), reading.decimal == ","
            columns = gather(batches, len(indices), decimal_comma=comma)
        return [
            replace(cells, exact=index in self.categories, doubtful_point=self.semicolons)
            for index, cells in zip(indices, columns, strict=True)
        ]


def _in_memory(names: Iterable[Any], column: Callable[[int], Any], rows: int) -> Table:
    def batches(indices: Sequence[int]) -> Iterator[list[pa.Array]]:
        table = pa.Table.from_arrays([*map(column, indices)], [*map(str, indices)])
        return (batch.columns for batch in table.to_batches(_BATCH_ROWS))

    return Table([str(name) for name in names], batches, rows)


def _frame(source: Any) -> Table:
    import pandas as pd

    frame = source.to_pandas() if hasattr(source, "to_pandas") else source
    frame = frame if isinstance(frame, pd.DataFrame) else pd.DataFrame(frame)
    # A named index, as `groupby` leaves, can be asked for like any column.
    index = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(index) if index else frame
    table = _in_memory(frame.columns, lambda place: as_arrow(frame.iloc[:, place]), len(frame))
    declared = {i for i, kind in enumerate(frame.dtypes) if isinstance(kind, pd.CategoricalDtype)}
    return replace(table, categories=declared, row_labels=range(len(index)))


def _titles(header: Header) -> list[str]:
    return [f"Lines above the table, passed over: {header.titles}."] if header.titles else []


def _delimited(path: Path, wanted: Sequence[str], reading: Reading) -> Table:
    file = Delimited(path, wanted, reading)
    return Table(
        file.header.names,
        file.batches,
        count_lines=lambda: count_lines(path) - file.skipped_lines,
        remarks=_titles(file.header),
        semicolons=file.separator == ";",
    )


def _workbook(path: Path, wanted: Sequence[str], reading: Reading) -> Table:
    from prebias.reading.spreadsheets import read_sheet, unsaved_formulas

    sheet, header, rows = read_sheet(path, wanted, reading)
    unsaved = unsaved_formulas(path, sheet)

    def column(index: int) -> pa.Array:
        cells = [row[index] if index < len(row) else "" for row in rows]
        if index in unsaved and ("" in cells or not any(cells)):
            raise InputError(
                f"Column {header.names[index]!r} of {path} holds formulas with no saved values. "
                "Open the workbook in a spreadsheet program, and save it."
            )
        return written(cells)

    return replace(_in_memory(header.names, column, len(rows)), remarks=_titles(header))


def _parquet(path: Path, *_: Any) -> Table:
    from prebias.reading.parquet import Parquet

    file = Parquet(path)
    return Table(
        file.schema.names,
        file.batches,
        file.rows,
        list_lengths=file.list_lengths(),
        categories=file.categories,
        row_labels=file.row_labels,
    )


def _json_lines(path: Path, _: Sequence[str], reading: Reading) -> Table:
    from prebias.reading.json_lines import read_json_lines

    table = read_json_lines(Content(path).read().decode(reading.encoding).removeprefix("\ufeff"))
    if not isinstance(table, pa.Table):
        return _frame(table)
    return _in_memory(table.column_names, table.column, len(table))


def _arff(path: Path, _: Sequence[str], reading: Reading) -> Table:
    names, nominal, rows = read_arff(Content(path).read().decode(reading.encoding))
    table = _in_memory(names, lambda index: from_texts(arff_column(rows, index)), len(rows))
    return replace(table, categories=nominal)


def _stata(path: Path, *_: Any) -> Table:
    """Decoding text takes most of the time, so only the columns that are asked for are read."""
    import pandas as pd

    content = Content(path).read()

    def read(**part: Any) -> Table:
        with pd.read_stata(pa.BufferReader(content), iterator=True) as file:
            return _frame(file.read(**part))

    def columns(indices: Sequence[int]) -> Table:
        return read(columns=[first_row.names[index] for index in indices])

    try:
        first_row = read(nrows=1)
    except StopIteration:
        raise InputError(f"There are no rows in {path}.") from None
    return Table(
        first_row.names,
        lambda indices: columns(indices).batches(range(len(indices))),
        count_lines=lambda: columns([0]).rows,
        categories=first_row.categories,
    )


def _reader(path: Path) -> tuple[Callable[..., Table], tuple[str, ...]]:
    """The function that opens a file of this name, and the options that apply to it."""
    packed = path.suffix.lower() in OPENERS
    suffix = (Path(path.stem) if packed else path).suffix.lower()[1:]
    if path.is_dir() or suffix in ("parquet", "pq", "parq"):
        return _parquet, ()
    if suffix in ("xlsx", "xlsm", "xlsb", "xls", "ods"):
        return _workbook, ("columns", "sheet")
    if suffix in ("jsonl", "ndjson", "arff"):
        return _arff if suffix == "arff" else _json_lines, ("encoding",)
    if suffix == "dta":
        return _stata, ()
    for suffixes, kind in _NOT_TABLES.items():
        if suffix in suffixes.split():
            raise InputError(
                f"{path} is in a format ({kind}) that prebias does not read as a table. It reads "
                f"{_FORMATS}."
            )
    return _delimited, ("columns", "encoding", "quotes")


def open_table(source: Any, wanted: Sequence[str], reading: Reading) -> Table:
    """A path or a data frame. The `wanted` names show where a file's header is."""
    if isinstance(source, str | os.PathLike):
        if not (path := Path(source)).exists():
            raise InputError(f"{path} does not exist.")
        reader, options = _reader(path)
        reading.allow(str(path), *options)
        with explained(path, reading.encoding):
            table = reader(path, wanted, reading)
        table = replace(table, where=str(path))
    elif isinstance(source, io.IOBase):
        raise InputError("Give a data frame or a file's path, and not an open file.")
    else:
        reading.allow("a data frame")
        with explained("the table, which must be a data frame or a path"):
            table = _frame(source)
    if not table.names:
        raise InputError(f"There are no rows in {table.where}.")
    names = [name or f"unnamed {place}" for place, name in enumerate(table.names, 1)]
    return replace(table, names=names)
