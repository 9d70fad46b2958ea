"""Read features and labels from tables, arrays or images."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from prebias.data.arrays import read_npz
from prebias.data.categories import key, twin_notes
from prebias.data.features import Features, check_cells, column_values
from prebias.data.header import locate
from prebias.data.labels import find_classes, label_cells
from prebias.data.tables import Reading, Table
from prebias.errors import InputError
from prebias.reading.arrow import from_mask, from_texts


@dataclass(frozen=True)
class Labelled:
    """`labels` index `classes`. `source` says which of several files each row came from."""

    features: Features
    labels: np.ndarray
    classes: list[str]
    source: np.ndarray
    notes: list[str]

    def take(self, rows: np.ndarray) -> "Labelled":
        if len(rows) == len(self.labels):
            return self
        features = replace(self.features, values=self.features.values[rows])
        return replace(self, features=features, labels=self.labels[rows], source=self.source[rows])


def _unlabelled(codes: np.ndarray) -> list[str]:
    empty = np.count_nonzero(codes < 0)
    return [f"Rows with no label, left out: {empty:,}."] if empty else []


def _labelled(
    features: Features, labels: pa.ChunkedArray, name: str, sizes: Sequence[int]
) -> Labelled:
    if len(features.values) != len(labels):
        raise InputError(
            f"The lengths differ: {len(features.values):,} rows of features, "
            f"but {len(labels):,} labels."
        )
    if not len(labels) or not features.names:
        raise InputError(f"There are no {'feature columns' if len(labels) else 'rows'}.")
    classes, codes = find_classes(labels, name)
    notes = [note.split(" --merge")[0] for note in twin_notes(name, classes)]
    notes += _unlabelled(codes)
    data = Labelled(features, codes, classes, np.repeat(range(len(sizes)), sizes), notes)
    return data.take(np.flatnonzero(codes >= 0))


def _columns(table: Table) -> list[pa.ChunkedArray]:
    batches, rows = [], 0
    for batch in table.batches(every_column=True):
        batches.append(batch)
        check_cells(rows := rows + len(batch[0]), len(batch))
    if not batches:
        raise InputError(f"There are no rows in {table.where}.")
    return [
        pa.chunked_array([chunk for batch in batches for chunk in batch[index].chunks])
        for index in range(len(table.names))
    ]


def _features(table: Table, columns: Mapping[int, pa.ChunkedArray]) -> Features:
    rows = len(next(iter(columns.values()), []))
    values, names, levels = np.empty((rows, len(columns)), order="F"), [], {}
    for place, (index, cells) in enumerate(columns.items()):
        names.append(table.names[index] or f"column {index + 1}")
        values[:, place], count = column_values(
            cells, names[-1], table.reading.decimal, doubtful_point=table.doubtful_point
        )
        if count is not None:
            levels[place] = count
    return Features(values, names, levels).without(np.flatnonzero(np.isnan(values).all(0)).tolist())


def from_tables(
    sources: Sequence[Any], label: str, ignore: Sequence[str], reading: Reading
) -> Labelled:
    """Tables with the same columns, one after another."""
    table, *others = (Table(source, [label, *ignore], reading) for source in sources)
    columns = _columns(table)
    sizes = [len(columns[0])]
    for other in others:
        more = _columns(other)
        sizes.append(len(more[0]))
        for index, name in enumerate(table.names):
            twin = (
                index if other.names == table.names else locate(name, other.names, other.where)[0]
            )
            chunks = [*columns[index].chunks, *more[twin].chunks]
            if columns[index].type != more[twin].type:
                chunks = [chunk.cast(pa.string()) for chunk in chunks]
            columns[index] = pa.chunked_array(chunks)

    # Rows with no label, such as a row of units, must not decide what the columns hold. Nor must
    # the repeated header of files that were joined end to end.
    names, codes = find_classes(columns[table.positions[label]], label)
    kept = codes >= 0
    if key(label) in map(key, names):
        for row in np.flatnonzero(codes == [*map(key, names)].index(key(label)))[:1000]:
            kept[row] = [key(str(cells[row])) for cells in columns] != [*map(key, table.names)]
    if not kept.all():
        columns = [cells.filter(from_mask(kept)) for cells in columns]
        sizes = [part.sum() for part in np.split(kept, np.cumsum(sizes)[:-1])]
    skipped = {index for found in table.copies.values() for index in found}
    features = _features(table, {i: cells for i, cells in enumerate(columns) if i not in skipped})
    if not features.names:
        raise InputError(f"There are no feature columns in {table.where}.")
    data = _labelled(features, columns[table.positions[label]], label, sizes)
    return replace(data, notes=[*data.notes, *_unlabelled(codes)])


def from_arrays(features: Any, labels: Any, sizes: Sequence[int] | None = None) -> Labelled:
    """Features as an array of any shape or a data frame, and one label for each row."""
    if hasattr(features, "toarray"):
        check_cells(*features.shape)
        features = features.toarray()
    if not (hasattr(features, "columns") or isinstance(features, Mapping)):
        try:
            features = np.asarray(features)
        except ValueError as error:
            raise InputError("The rows of features differ in length.") from error
        if features.ndim == 0:
            raise InputError("The features must be an array, a data frame or a path.")
    if isinstance(features, np.ndarray) and features.dtype.kind in "biuf":
        check_cells(len(features), width := math.prod(features.shape[1:]))
        values = features.reshape(len(features), width)
        values = values.view(np.uint8) if values.dtype == bool else values
        names = [f"column {index + 1}" for index in range(width)]
        found = Features(values, names, pixels=features.ndim > 2)
    else:
        table = Table(features, [], Reading())
        found = _features(table, dict(enumerate(_columns(table))))
    cells = label_cells(labels)
    return _labelled(found, cells, "labels", sizes or [len(cells)])


def from_files(
    paths: Sequence[Path],
    label: str | None,
    ignore: Sequence[str],
    reading: Reading,
    progress: Callable[[int, int], None] | None = None,
) -> Labelled:
    """Folders of images, NPZ files or tables, all of one kind."""
    if paths[0].is_dir():
        from prebias.data.images import list_images, read_images

        files, classes, others = zip(*map(list_images, paths), strict=True)
        values = read_images([path for each in files for path in each], progress)
        features = Features(values, [f"pixel {i}" for i in range(values.shape[1])], pixels=True)
        labels = pa.chunked_array(map(from_texts, classes))
        data = _labelled(features, labels, "the folder names", [*map(len, files)])
        if sum(others):
            data.notes.append(f"Files that are not images in a class's folder: {sum(others):,}.")
        return data
    if paths[0].suffix.lower() == ".npz":
        parts = [read_npz(path, label) for path in paths]
        if len(parts) == 1:
            return from_arrays(*parts[0])
        if len({rows.shape[1:] for rows, _ in parts}) > 1 or any(
            len(x) != len(y) for x, y in parts
        ):
            raise InputError(f"The arrays in {' and '.join(map(str, paths))} differ in shape.")
        rows, truth = map(np.concatenate, zip(*parts, strict=True))
        return from_arrays(rows, truth, [len(part[1]) for part in parts])
    if label is None:
        raise InputError("Name the table's column of labels with --label.")
    return from_tables(paths, label, ignore, reading)
