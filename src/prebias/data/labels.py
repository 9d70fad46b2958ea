"""Labels as classes, refusing those that cannot be."""

from typing import Any

import numpy as np
import pyarrow as pa

from prebias.data.categories import encode
from prebias.data.features import category_codes
from prebias.data.leaks import ID_ROWS
from prebias.data.numbers import parse_numbers
from prebias.data.tables import as_arrow
from prebias.errors import InputError
from prebias.reading.arrow import from_texts

MAX_CLASSES = 2000
_LEAST_TYPICAL_ROWS = 3


def _mostly_rare(cells: pa.ChunkedArray, name: str) -> bool:
    return bool(np.median(np.bincount(encode(cells, name)[1])) < _LEAST_TYPICAL_ROWS)


def find_classes(cells: pa.ChunkedArray, name: str) -> tuple[list[str], np.ndarray]:
    """The class names and each row's class, unless the labels cannot be classes."""
    distinct = cells.unique()
    if pa.types.is_dictionary(distinct.type):
        distinct = distinct.dictionary_decode()
    rows = len(cells)
    if len(distinct) > ID_ROWS // 2:
        numbers = parse_numbers(distinct[:1000], name, ".")
        crowded = len(distinct) > MAX_CLASSES or len(distinct) > max(rows / 2, ID_ROWS)
        fractional = numbers is not None and np.nansum(numbers % 1) > 0
        lonely = numbers is not None and len(distinct) > ID_ROWS and _mostly_rare(cells, name)
        if (
            (fractional and len(distinct) > min(ID_ROWS, rows / 2))
            or lonely
            or (crowded and numbers is not None)
        ):
            raise InputError(
                f"The label {name!r} looks continuous: it has {len(distinct):,} different numbers "
                f"in {rows:,} rows. Bin it into at most {MAX_CLASSES:,} classes first."
            )
        if crowded:
            raise InputError(
                f"The label {name!r} looks like an ID: it has {len(distinct):,} different values "
                f"in {rows:,} rows. The limit is {MAX_CLASSES:,} classes, of two rows on average."
            )
    names, codes = category_codes(cells, name)
    if not names:
        raise InputError(f"The label {name!r} is empty in every row.")
    return names, codes


def label_cells(labels: Any) -> pa.ChunkedArray:
    if isinstance(labels, str) or not hasattr(labels, "__len__"):
        raise InputError("Give one label for each row, or a data frame and a column's name.")
    if np.ndim(labels) != 1:
        labels = np.asarray(labels)
        if labels.ndim == 2 and labels.shape[1] == 1:
            labels = labels[:, 0]
        elif labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
            labels = labels.argmax(axis=1)
        else:
            raise InputError(f"The labels have the shape {labels.shape}: give one for each row.")
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "iu":
        values, codes = np.unique(labels, return_inverse=True)
        indices = pa.Array.from_buffers(pa.int64(), len(codes), [None, pa.py_buffer(codes)])
        return pa.chunked_array([from_texts([*map(str, values)]).take(indices)])
    return pa.chunked_array([as_arrow(labels)])
