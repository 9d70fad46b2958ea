"""Labels as classes, refusing those that cannot be."""

from typing import Any

import numpy as np

from prebias.columns.categories import Categories, case_question, categorise, near_twins
from prebias.columns.kinds import ID, ID_VALUES, TEXT, decide
from prebias.columns.ledger import Ledger
from prebias.columns.values import Column
from prebias.errors import InputError
from prebias.reading.arrow import from_numbers, from_texts
from prebias.reading.cells import Cells, as_arrow, encode
from prebias.reading.options import Reading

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


def _cells(values: Any, what: str) -> Cells:
    """A value for each row, or one-hot rows. `what` they are is for messages."""
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise InputError(f"Give the {what}, one for each row, or a data frame and a column's name.")
    if np.ndim(values) != 1:
        values = np.asanyarray(values)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        elif values.ndim == 2 and np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all():
            values = values.argmax(axis=1)
        else:
            raise InputError(f"The {what} have the shape {values.shape}: give one for each row.")
    kind = values.dtype.kind if type(values) is np.ndarray else ""
    if kind in ("i", "u", "f"):
        return encode(from_numbers(values))
    if kind in ("U", "S"):
        return encode(from_texts(values.astype(str).tolist()))
    return encode(*as_arrow(values).chunks)


def column_of(
    values: Any, name: str, what: str, ledger: Ledger, reading: Reading, *, exact: bool
) -> Column:
    """Values that were given beside the features. `exact` ones are taken just as they are."""
    cells = _cells(values, what)
    if len(cells.codes) != len(ledger.kept):
        raise InputError(
            f"The lengths differ: {len(ledger.kept):,} rows of features, "
            f"but {len(cells.codes):,} {what}."
        )
    cells = Cells(cells.values, cells.codes, exact=exact)
    return decide(name, cells, ledger.tally(cells.codes, len(cells.values)), reading)
