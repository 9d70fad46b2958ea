"""Labels as classes, refusing those that cannot be."""

from typing import Any

import numpy as np

from prebias.columns.categories import Categories, case_question, categorise, near_twins
from prebias.columns.kinds import ID, ID_VALUES, TEXT
from prebias.columns.values import Column
from prebias.errors import InputError
from prebias.reading.arrow import from_numbers, from_texts
from prebias.reading.cells import Cells, as_arrow, encode

MAX_CLASSES = 2000
_LEAST_TYPICAL_ROWS = 3


def find_classes(column: Column) -> Categories:
    name, distinct, rows = column.name, column.distinct, column.rows[column.present]
    if not distinct:
        raise InputError(f"The label {name!r} is empty in every row.")
    counted, limit = column.counted, f"The limit is {MAX_CLASSES:,} classes."
    rare = np.median(rows) < _LEAST_TYPICAL_ROWS
    numeric = column.parsed.ndim == 1 and not column.obstacle
    fractional = numeric and not column.exact and np.any(column.parsed[column.present] % 1 > 0)
    if column.kind in (ID, TEXT) and not numeric:
        raise InputError(f"The label {name!r} looks like an ID: {counted}. {limit}")
    if numeric and rare and distinct > (ID_VALUES // 2 if fractional else ID_VALUES):
        raise InputError(f"The label {name!r} looks continuous: {counted}. Bin it first. {limit}")
    if distinct > MAX_CLASSES * (1 if numeric else 4):  # Spellings may yet be joined.
        raise InputError(f"The label {name!r} has too many classes: {counted}. {limit}")
    if question := case_question(column):
        raise InputError(question)
    classes = categorise(column)
    if len(classes.names) > MAX_CLASSES:
        raise InputError(f"The label {name!r} has too many classes: {counted}. {limit}")
    classes.entries.extend(near_twins(name, classes.names))
    return classes


def label_cells(labels: Any) -> Cells:
    """A label for each row, or one-hot rows. They are taken exactly as they are."""
    if isinstance(labels, str) or not hasattr(labels, "__len__"):
        raise InputError("Give one label for each row, or a data frame and a column's name.")
    if np.ndim(labels) != 1:
        labels = np.asanyarray(labels)
        if labels.ndim == 2 and labels.shape[1] == 1:
            labels = labels[:, 0]
        elif labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
            labels = labels.argmax(axis=1)
        else:
            raise InputError(f"The labels have the shape {labels.shape}: give one for each row.")
    kind = labels.dtype.kind if type(labels) is np.ndarray else ""
    if kind in ("i", "u", "f"):
        found = encode(from_numbers(labels))
    elif kind in ("U", "S"):
        found = encode(from_texts(labels.astype(str).tolist()))
    else:
        found = encode(*as_arrow(labels).chunks)
    return Cells(found.values, found.codes, exact=True)
