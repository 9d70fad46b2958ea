"""One reader for every table: CSV, TSV, Parquet, spreadsheets and data frames."""

import csv
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from prebias.data.delimited import Delimited
from prebias.data.header import locate
from prebias.errors import InputError

_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BATCH_ROWS = 2**20
_Read = Callable[[Sequence[int]], Iterator[pa.Table]]


@dataclass(frozen=True)
class Reading:
    """What a file cannot say about itself."""

    columns: Sequence[str] | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be . or , and not {self.decimal!r}.")


@contextmanager
def _explained(where: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{where} is not {encoding} text. Save it as UTF-8, or name its encoding, such as "
            "--encoding cp1252 or --encoding utf-16."
        ) from error
    except (
        OSError,
        EOFError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        csv.Error,
        pa.ArrowException,
    ) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {where}: {cause}.") from error


def as_arrow(values: Any) -> pa.Array:
    """A column of a data frame or a sheet. Mixed types, intervals and the like become text."""
    with suppress(pa.ArrowException, OverflowError):
        array = pa.array(values, from_pandas=True)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(kind, pa.BaseExtensionType):
            return array
    import pandas as pd

    return pa.array([None if pd.isna(value) is True else str(value) for value in values])


def _in_memory(column: Callable[[int], Any]) -> _Read:
    def read(indices: Sequence[int]) -> Iterator[pa.Table]:
        table = pa.table({str(index): as_arrow(column(index)) for index in indices})
        for start in range(0, len(table), _BATCH_ROWS):
            yield table.slice(start, _BATCH_ROWS)

    return read


def _frame(source: Any) -> tuple[list[str], _Read]:
    import pandas as pd

    try:
        frame = source.to_pandas() if hasattr(source, "to_pandas") else pd.DataFrame(source)
    except (ValueError, TypeError) as error:
        raise InputError(f"The table must be a data frame or a path ({error}).") from error
    return [str(name) for name in frame.columns], _in_memory(lambda index: frame.iloc[:, index])


def _parquet(path: Path) -> tuple[list[str], _Read]:
    import pyarrow.parquet as pq

    schema = pq.read_schema(path)
    text = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
    file = pq.ParquetFile(path, read_dictionary=text)

    def read(indices: Sequence[int]) -> Iterator[pa.Table]:
        names = list(dict.fromkeys(schema.names[index] for index in indices))
        for batch in file.iter_batches(_BATCH_ROWS, columns=names):
            yield pa.table(
                {
                    str(index): batch.column(
                        batch.schema.get_all_field_indices(schema.names[index])[
                            schema.names[:index].count(schema.names[index])
                        ]
                    )
                    for index in indices
                }
            )

    return schema.names, read


def _spreadsheet(path: Path, wanted: Sequence[str], reading: Reading) -> tuple[list[str], _Read]:
    from prebias.data.spreadsheets import cell_text, read_sheet

    names, rows = read_sheet(path, wanted, reading.columns, reading.sheet)
    return names, _in_memory(lambda index: [cell_text(row[index]) for row in rows])


class Table:
    """An open table. `positions` has the column number of each wanted name."""

    def __init__(self, source: Any, wanted: Sequence[str], reading: Reading) -> None:
        is_path = isinstance(source, str | os.PathLike)
        self.where = str(source) if is_path else "the table"
        self.reading = reading
        # Semicolons are the mark of a place where "1.234" may mean 1234.
        self.doubtful_point = False
        self._read: _Read
        with _explained(self.where, reading.encoding):
            if is_path:
                self.names, self._read = self._open(Path(source), wanted)
            else:
                self.names, self._read = _frame(source)
        if not self.names:
            raise InputError(f"There are no rows in {self.where}.")
        self.copies = {name: locate(name, self.names, self.where) for name in wanted}
        self.positions = {name: found[0] for name, found in self.copies.items()}

    def _open(self, path: Path, wanted: Sequence[str]) -> tuple[list[str], _Read]:
        if not path.is_file():
            raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        if path.suffix.lower() in (".parquet", ".pq"):
            return _parquet(path)
        if path.suffix.lower() in _SPREADSHEETS:
            return _spreadsheet(path, wanted, self.reading)
        try:
            file = Delimited(path, wanted, self.reading.columns, self.reading.encoding)
        except LookupError as error:
            raise InputError(f"There is no encoding {self.reading.encoding!r}.") from error
        self.doubtful_point = file.separator == ";"
        return file.names, file.batches

    def batches(self, *, every_column: bool = False) -> Iterator[dict[int, pa.ChunkedArray]]:
        """Stretches of rows, by column number. Only the wanted columns are read unless asked."""
        wanted = sorted({index for found in self.copies.values() for index in found})
        indices = range(len(self.names)) if every_column else wanted
        with _explained(self.where, self.reading.encoding):
            for table in self._read(indices):
                batch = dict(zip(indices, table.columns, strict=True))
                for name, (first, *others) in self.copies.items():
                    if not all(batch[first].equals(batch[other]) for other in others):
                        raise InputError(
                            f"{self.where} has {len(others) + 1} columns named {name!r}, and "
                            "they differ. Rename one."
                        )
                if len(table):
                    yield batch
