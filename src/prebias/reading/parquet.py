"""A Parquet file, or a folder of parts."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from prebias.errors import InputError
from prebias.reading.cells import as_arrow

_BATCH_ROWS = 2**20


def find_parts(folder: Path) -> list[Path]:
    """Names that start with a dot or an underscore are the writer's own notes."""
    found = (path for path in folder.rglob("*") if path.suffix in (".parquet", ".pq", ".parq"))
    return sorted(
        path
        for path in found
        if path.is_file() and not any(p[0] in "._" for p in path.relative_to(folder).parts)
    )


def _dataset(folder: Path) -> Any:
    """Every column of any part, and as text those that name folders, such as `zip=01001`."""
    import pyarrow.dataset as ds

    if not (parts := find_parts(folder)):
        raise InputError(f"{folder} is a folder with no Parquet files, so it is no table.")
    names = [name.split("=")[0] for name in parts[0].relative_to(folder).parts[:-1] if "=" in name]
    keys = pa.schema([(name, pa.string()) for name in names])
    schemas = [pq.read_schema(part) for part in parts]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    for key in keys:
        schema = schema if key.name in schema.names else schema.append(key)
    hive = ds.partitioning(pa.schema([schema.field(name) for name in names]), flavor="hive")
    files = [part.as_posix() for part in parts]
    return ds.dataset(files, schema, partitioning=hive, partition_base_dir=folder.as_posix())


def _plain(field: pa.Field, cells: pa.Array) -> pa.Array:
    """Periods and intervals are stored as counts, which only pandas can name."""
    extension = isinstance(field.type, pa.BaseExtensionType)
    if not (extension or b"ARROW:extension:name" in (field.metadata or {})):
        return cells
    import pandas as pd

    pq.write_table(pa.table([cells], pa.schema([field])), buffer := io.BytesIO())
    return as_arrow(pd.read_parquet(buffer).iloc[:, 0]).combine_chunks()


class Parquet:
    def __init__(self, path: Path) -> None:
        if path.is_dir():
            dataset = _dataset(path)
            self.schema, self.rows = dataset.schema, dataset.count_rows()
            self._batches = dataset.to_batches
        else:
            self.schema = pq.read_schema(path)
            text = [f.name for f in self.schema if f.type in (pa.string(), pa.large_string())]
            file = pq.ParquetFile(path, read_dictionary=text)
            self.rows, self._batches = file.metadata.num_rows, file.iter_batches
        saved = self.schema.pandas_metadata or {"columns": [], "index_columns": []}
        declared = [c["field_name"] for c in saved["columns"] if c["pandas_type"] == "categorical"]
        names = self.schema.names
        self.categories = {i for i, name in enumerate(names) if name in declared}
        self.row_labels = {i for i, name in enumerate(names) if name in saved["index_columns"]}

    def list_lengths(self) -> dict[int, int]:
        """Of each column of lists, going by the first row."""
        lists = {f.name: i for i, f in enumerate(self.schema) if "list<" in str(f.type)[:16]}
        for first in self._batches(batch_size=1, columns=list(lists)) if lists else ():
            return {index: len(first[name].flatten()) for name, index in lists.items()}
        return {}

    def batches(self, indices: Sequence[int]) -> Iterator[list[pa.Array]]:
        names = self.schema.names
        repeats = len(set(names)) < len(names)  # Such columns can only be told apart by position.
        wanted = None if repeats else [names[index] for index in indices]
        for batch in self._batches(batch_size=_BATCH_ROWS, columns=wanted):
            yield [_plain(self.schema[i], batch[i if repeats else names[i]]) for i in indices]
