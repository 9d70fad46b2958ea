"""Features and classes from tables, arrays or images, for the screen and the study alike."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from prebias.columns.kinds import ID, decide
from prebias.columns.ledger import NOTED, Entry, Ledger
from prebias.columns.records import Records
from prebias.columns.values import Column
from prebias.errors import InputError, option
from prebias.reading.arrays import load_npy, read_npy, read_npz
from prebias.reading.limits import check_cells
from prebias.reading.options import Reading
from prebias.screening.features import Features, column_left_out, from_array, from_columns
from prebias.screening.labels import find_classes, label_cells


@dataclass(frozen=True)
class Labelled:
    """The rows that are still in. `labels` index `classes`; `positions` index the input.

    Of several files, the first gave the positions below `first_rows`. `ids` tells people apart.
    """

    features: Features
    labels: np.ndarray
    classes: list[str]
    positions: np.ndarray
    first_rows: int
    ledger: Ledger
    ids: np.ndarray | None = None


def _classes(column: Column, ledger: Ledger) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Leave out the rows with no label. Returns the others' labels, the classes and positions."""
    classes = find_classes(column)
    codes = classes.codes[column.cells.codes].astype(np.intp)
    ledger.add(*column.entries, *classes.entries)
    ledger.leave_out(codes < 0, "Rows with no label", column.name)
    return codes[ledger.kept], classes.names, np.flatnonzero(ledger.kept)


def _label_column(labels: Any, ledger: Ledger, name: str = "labels") -> Column:
    cells = label_cells(labels)
    if len(cells.codes) != len(ledger.kept):
        raise InputError(
            f"The lengths differ: {len(ledger.kept):,} rows of features, "
            f"but {len(cells.codes):,} labels."
        )
    return decide(name, cells, ledger.tally(cells.codes, len(cells.values)), Reading())


def _from_tables(
    sources: Sequence[Any], labels: Any, ignore: Sequence[str], reading: Reading
) -> Labelled:
    named = isinstance(labels, str)
    records = Records(sources, [labels] if named else [], reading, features=True, skip=ignore)
    ledger, skipped = records.ledger, set(records.positions.values())
    if records.skipped & skipped:
        raise InputError(f"{option('ignore')} names the label, {labels!r}.")
    # Rows with no label, such as a row of units, must not decide what the other columns hold.
    label = records.column(labels, target=True) if named else _label_column(labels, ledger)
    classes = _classes(label, ledger)
    for indices, why in (
        (records.skipped, "was to be ignored"),
        (records.table.row_labels, "is a saved index"),
    ):
        ledger.add(*(column_left_out(records.names[i], why) for i in sorted({*indices} - skipped)))
        skipped |= {*indices}
    columns = (records.column(index) for index in records.cells if index not in skipped)
    features, names = from_columns(columns, ledger)
    ids = [each for each in names if each.kind == ID and "unnamed" not in each.name.lower()]
    people = ids[0].cells.codes[ledger.kept] if ids else None
    return Labelled(features, *classes, records.sizes[0], ledger, people)


def _from_arrays(parts: Sequence[tuple[np.ndarray, Any, str]]) -> Labelled:
    """Each part is features, labels and a remark."""
    features, labels, _ = parts[0]
    if len(parts) > 1:
        if any(x.shape[1:] != features.shape[1:] or len(x) != len(y) for x, y, _ in parts):
            raise InputError("The arrays of the two files differ in shape.")
        features, labels = (np.concatenate([part[side] for part in parts]) for side in (0, 1))
    if not features.ndim:
        raise InputError("The features must be an array, a data frame or a path.")
    if not features.size:
        raise InputError(f"There are no {'feature columns' if len(features) else 'rows'}.")
    remarks = [Entry(NOTED, None, remark) for *_, remark in parts if remark]
    if features.dtype.kind not in "biuf":
        data = _from_tables([features], labels, (), Reading())
        data.ledger.add(*remarks)
        return data
    ledger = Ledger(len(features))
    ledger.add(*remarks)
    classes = _classes(_label_column(labels, ledger), ledger)
    return Labelled(from_array(features, ledger), *classes, len(parts[0][0]), ledger)


def _from_images(folders: Sequence[Path], progress: Callable[[int, int], None] | None) -> Labelled:
    from prebias.reading.images import list_images, read_images

    listings = [list_images(folder) for folder in folders]
    names = [name for each in listings for name in each.classes]
    others = [split for each in listings for split in each.other_splits.items()]
    part = np.repeat(range(len(others) + 1), [len(names), *(size for _, size in others)])
    ledger = Ledger(len(part))
    ledger.add(*(Entry(NOTED, None, remark) for each in listings for remark in each.remarks))
    for number, (name, _) in enumerate(others, 1):
        ledger.leave_out(part == number, f"Images under {name!r}")
    labels = np.array(names + [""] * (len(part) - len(names)))
    classes = _classes(_label_column(labels, ledger, "the folder names"), ledger)
    pixels = read_images([path for each in listings for path in each.paths], progress)
    features = from_array(pixels, Ledger(len(pixels)))
    return Labelled(features, *classes, len(listings[0].paths), ledger)


def _as_array(features: Any) -> np.ndarray:
    if hasattr(features, "toarray"):
        check_cells(*features.shape)
        return features.toarray()
    try:
        return np.asanyarray(features)
    except ValueError as error:
        raise InputError("The rows of features differ in length.") from error


def load(
    sources: Sequence[Any],
    labels: Any,
    ignore: Sequence[str],
    reading: Reading,
    progress: Callable[[int, int], None] | None = None,
) -> Labelled:
    """Sources of one kind. `labels` is a name, a label for each row, or None to look for them."""
    first = sources[0]
    path = Path(first) if isinstance(first, str | os.PathLike) else None
    suffix, named = path.suffix.lower() if path else "", isinstance(labels, str | None)
    if path and not path.exists():
        raise InputError(f"{path} does not exist.")
    if path and path.is_dir() and labels is not None:
        from prebias.reading.parquet import find_parts

        if not find_parts(path):
            raise InputError(f"{option('labels')} does not apply to a folder of images.")
    is_images = path and path.is_dir() and labels is None
    is_frame = hasattr(first, "columns") or isinstance(first, Mapping)
    if is_frame or (path and not is_images and suffix not in (".npz", ".npy")):
        if labels is None:
            raise InputError(f"Name the table's column of labels with {option('labels')}.")
        return _from_tables(sources, labels, ignore, reading)

    what = "a folder of images" if is_images else "an array"
    reading.allow(what, table=False)
    if ignore:
        raise InputError(
            f"{option('ignore')} does not apply to {what}, whose columns have no names."
        )
    if is_images:
        return _from_images([Path(each) for each in sources], progress)
    if path and named:
        read = read_npz if suffix == ".npz" else read_npy
        return _from_arrays([read(Path(each), labels) for each in sources])
    if suffix == ".npz":
        raise InputError(f"With an NPZ file, {option('labels')} is the name of one of its arrays.")
    return _from_arrays([(load_npy(path) if path else _as_array(first), labels, "")])
