"""Columns of any kind as one array of numbers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prebias.columns.categories import case_question, categorise
from prebias.columns.kinds import ID, TEXT, UNIT, decide
from prebias.columns.ledger import LEFT_OUT, NOTED, Entry, Ledger
from prebias.columns.values import DATE, LIST, NUMBER, Column
from prebias.errors import InputError, option
from prebias.reading.arrow import from_numbers
from prebias.reading.cells import encode
from prebias.reading.header import matching
from prebias.reading.limits import check_cells
from prebias.reading.options import Reading
from prebias.screening.embedding import Embedder
from prebias.screening.texts import text_features

_NO_FEATURE = {ID: "looks like an ID", UNIT: "looks like an ID", TEXT: "is free text"}


@dataclass(frozen=True)
class Features:
    """Rows × columns of numbers, NaN where missing. Columns in `coded` hold category codes.

    `wide` is a sparse matrix of further columns that have no names, such as the words of the
    columns in `texts`. If the rows are flattened images, `image` is their shape.
    """

    values: np.ndarray
    names: Sequence[str]
    coded: Collection[int] = ()
    image: tuple[int, ...] = ()
    wide: Any = None
    texts: Sequence[str] = ()

    @property
    def pixels(self) -> bool:
        return bool(self.image)

    def _take(self, indices: Any, axis: int) -> np.ndarray:
        """Indexing is several times slower, as is `take` across an array that lies by columns."""
        if self.values.flags.f_contiguous:
            return self.values.T.take(indices, 1 - axis).T
        return self.values.take(indices, axis)

    def pick_rows(self, rows: np.ndarray) -> Features:
        wide = None if self.wide is None else self.wide[rows]
        return replace(self, values=self._take(rows, 0), wide=wide)

    def beside(self, name: str, numbers: np.ndarray, is_coded: bool = False) -> Features:
        values = np.column_stack([self.values, numbers])
        coded = [*self.coded, len(self.names)] if is_coded else self.coded
        return replace(self, values=values, names=[*self.names, name], coded=coded)

    def without(self, columns: Collection[int]) -> Features:
        return self.pick([index for index in range(len(self.names)) if index not in columns])

    def pick(self, columns: Sequence[int]) -> Features:
        if list(columns) == list(range(len(self.names))):
            return self
        coded = [new for new, old in enumerate(columns) if old in self.coded]
        names = [self.names[index] for index in columns]
        return replace(self, values=self._take(columns, 1), names=names, coded=coded)


def column_left_out(name: str, why: str, remedy: str = "") -> Entry:
    return Entry(LEFT_OUT, name, f"Column {name!r} {why}. It was left out.", remedy)


def _values(column: Column, ledger: Ledger) -> tuple[np.ndarray, bool]:
    """Each distinct value as a row of numbers, and whether they are category codes."""
    ledger.add(*column.entries)
    if column.kind in (NUMBER, DATE, LIST) or (column.kind in (ID, UNIT) and not column.obstacle):
        return column.numbers().reshape(len(column.rows), -1), False
    # Kept apart, spellings lose nothing: a model can learn that they mean the same.
    if question := case_question(column):
        fact = f"In {column.name}, letter case may mean something, so spellings were kept apart."
        remedy = f"To join them, add {option('types', {column.name: 'word'})}."
        ledger.add(Entry(NOTED, column.name, fact, remedy))
    categories = categorise(column, exact=bool(question))
    ledger.add(*categories.entries)
    return categories.codes[:, None], True


def _side_by_side(columns: Iterable[Column], ledger: Ledger) -> Features:
    parts, names, coded = [], list[str](), []
    for column in columns:
        values, is_coded = _values(column, ledger)
        if np.array_equal(narrow := values.clip(-1e38, 1e38).astype("f"), values, equal_nan=True):
            values = narrow
        parts.append((values, column.cells.codes))
        coded += [len(names)] if is_coded else []
        many = column.kind == LIST
        names += [f"{column.name}[{i}]" for i in range(values.shape[1])] if many else [column.name]
    check_cells(ledger.rows, len(names))
    kind = np.result_type("f", *{values.dtype for values, _ in parts})
    table, start = np.empty((ledger.rows, len(names)), kind, order="F"), 0
    for values, codes in parts:
        table[:, start : start + values.shape[1]] = values[codes[ledger.kept]]
        start += values.shape[1]
    return Features(table, names, coded)


@dataclass(frozen=True)
class Choices:
    """What the user said of the columns. `embed` turns texts or images into vectors.

    A study trains its network on dense columns alone, and so turns `texts` off.
    """

    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    unit: str | None = None
    embed: Embedder | None = None
    texts: bool = True

    def keeps(self, name: str) -> bool:
        return any(matching(each, [name]) for each in self.keep)


def _with_texts(
    features: Features, texts: Sequence[Column], ledger: Ledger, embed: Embedder | None
) -> Features:
    from scipy import sparse

    blocks = []
    for column in sorted(texts, key=lambda each: each.name):
        ledger.add(*column.entries)
        blocks.append(text_features(column, ledger, embed))
    if embed and not features.names:
        vectors = np.hstack(blocks)
        return Features(vectors, [f"embedding {i + 1}" for i in range(vectors.shape[1])])
    wide = sparse.hstack([*map(sparse.csr_array, blocks)], "csr")
    return replace(features, wide=wide, texts=sorted(each.name for each in texts))


def from_columns(
    columns: Iterable[Column], ledger: Ledger, choices: Choices
) -> tuple[Features, list[Column]]:
    """The features of the rows that are still in, and the columns that only name rows."""
    names: list[Column] = []
    texts: list[Column] = []

    def is_plain_feature(column: Column) -> bool:
        if not column.distinct:
            ledger.add(column_left_out(column.name, "is empty"))
        elif column.kind == TEXT and choices.texts:
            texts.append(column)
        elif column.kind in _NO_FEATURE and not choices.keeps(column.name):
            names.append(column)
        else:
            return True
        return False

    features = _side_by_side(filter(is_plain_feature, columns), ledger)
    if texts:
        return _with_texts(features, texts, ledger, choices.embed), names
    if choices.embed:
        raise InputError(
            f"{option('embed')} needs images or a column of free text. If a column is text, add "
            f"{option('types', {'COLUMN': TEXT})}."
        )
    if not features.names and (numbers := [each for each in names if not each.obstacle]):
        features = _side_by_side(numbers, ledger)  # With nothing else, they must be what is meant.
        names = [each for each in names if each.obstacle]
    if not features.names:
        if not names:
            raise InputError("There are no feature columns with anything in them.")
        reasons = ", ".join(f"{each.name!r} {_NO_FEATURE[each.kind]}" for each in names)
        remedy = (
            f" For text, add {option('types', {names[0].name: TEXT})}." if choices.texts else ""
        )
        raise InputError(f"No feature is left: {reasons}.{remedy}")
    return features, names


def name_left_out(name: str, kind: str = ID) -> Entry:
    return column_left_out(name, _NO_FEATURE[kind], f"To use it, add {option('keep', name)}.")


def from_sparse(matrix: Any, ledger: Ledger) -> Features:
    from scipy import sparse

    matrix = sparse.csr_array(matrix, dtype=float)[ledger.kept]
    if not np.isfinite(matrix.data).all():
        raise InputError("The sparse features hold a missing or infinite value.")
    matrix.sum_duplicates()
    return Features(np.zeros((matrix.shape[0], 0), np.float32), [], wide=matrix)


def from_array(array: np.ndarray, ledger: Ledger) -> Features:
    """An array says what it holds: numbers, or pixels if it has three axes or more."""
    check_cells(len(array), array[0].size)
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.result_type("f", array.dtype)), np.nan)
    values = np.asarray(array).reshape(len(array), -1)
    values = values.view(np.uint8) if values.dtype == bool else values
    values = values if ledger.kept.all() else values[ledger.kept]
    names = [f"column {index + 1}" for index in range(values.shape[1])]
    return Features(values, names, image=array.shape[1:] if array.ndim > 2 else ())


def numbering_columns(features: Features) -> list[int]:
    """Those of an array's columns that number its rows, unless all do."""
    values = features.values
    if features.pixels or len(features.names) < 2:
        return []
    # Only a column of whole numbers with room for most of the rows can be numbering them.
    whole = np.flatnonzero(np.all(values[:100] == values[:100].round(), axis=0))
    spans = values.max(axis=0).astype(float) - values.min(axis=0) if len(whole) else whole
    ids = []
    for index in (index for index in whole.tolist() if spans[index] > len(values) / 3):
        cells = encode(from_numbers(values[:, index].astype(float)))
        if decide("column", cells, np.bincount(cells.codes), Reading()).kind in _NO_FEATURE:
            ids.append(index)
    return ids if len(ids) < len(features.names) else []
