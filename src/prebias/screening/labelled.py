"""Features and classes from tables, arrays or images, for the screen and the study alike."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from prebias.columns.kinds import ID, ID_NAME, ID_VALUES, UNIT, words_of
from prebias.columns.ledger import NOTED, Entry, Ledger
from prebias.columns.records import Records
from prebias.columns.units import NO_UNIT, names_units, number_units
from prebias.columns.values import Column
from prebias.errors import InputError, option
from prebias.reading.arrays import Arrays, load_npy, read_npy, read_npz
from prebias.reading.header import locate
from prebias.reading.options import Reading
from prebias.screening.features import (
    Choices,
    Features,
    column_left_out,
    from_array,
    from_columns,
    from_sparse,
    name_left_out,
    numbering_columns,
)
from prebias.screening.labels import column_of, find_classes
from prebias.screening.membership import NO_GROUPS, GroupColumn, GroupsWanted, group_columns

_NARROW, _SMALL = 1000, 2**24  # A sparse matrix within both is an ordinary table.


@dataclass(frozen=True)
class Labelled:
    """The rows that are still in. `labels` index `classes`; `positions` index the input.

    Of several files, the first gave the positions below `first_rows`. `ids` tells people apart, and
    `units` says which rows are of one person. The `numbering` features may merely number the rows.
    `groups` and `files` have an item for each row of the input.
    """

    features: Features
    labels: np.ndarray
    classes: list[str]
    positions: np.ndarray
    first_rows: int
    ledger: Ledger
    ids: np.ndarray | None = None
    units: np.ndarray | None = None
    unit: str | None = None
    numbering: Sequence[str] = ()
    label: str = "label"
    groups: Sequence[GroupColumn] = ()
    files: Sequence[str] = ()


def _classes(column: Column, ledger: Ledger) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Leave out the rows with no label. Returns the others' labels, the classes and positions."""
    classes = find_classes(column)
    codes = classes.codes[column.cells.codes].astype(np.intp)
    ledger.add(*column.entries, *classes.entries)
    ledger.leave_out(codes < 0, "Rows with no label", column.name)
    return codes[ledger.kept], classes.names, np.flatnonzero(ledger.kept)


def _label_column(labels: Any, ledger: Ledger, name: str = "labels") -> Column:
    return column_of(labels, name, "labels", ledger, Reading(), exact=True)


def _is_repeating_id(column: Column) -> bool:
    repeats = ID_VALUES <= column.distinct < column.rows[column.present].sum()
    named = names_units(column.name) or (column.kind == UNIT and bool(column.obstacle))
    return bool(repeats and named)


def _find_unit(columns: Mapping[int, Column], choices: Choices, ledger: Ledger) -> int | None:
    """The repeating ID with the fewest values. One that is named as an ID comes first."""
    found = [
        (not names_units(column.name), column.distinct, column.name, index)
        for index, column in columns.items()
        if _is_repeating_id(column) and not choices.keeps(column.name)
    ]
    if not found:
        return None
    *_, name, index = min(found)
    fact = f"{name} looks like an ID that repeats. It is no feature, and its rows stay together."
    ledger.add(Entry(NOTED, name, fact, f"If it is a feature, add {option('keep', name)}."))
    return index


def _with_names(data: Labelled, names: Sequence[Column]) -> Labelled:
    """Leave out the columns that name rows. One that counts up may be a rank, and so is kept."""
    for column in names:
        codes = column.cells.codes[data.ledger.kept]
        if column.obstacle or ID_NAME.search(words_of(column.name)):
            data.ledger.add(name_left_out(column.name, column.kind))
        else:
            features = data.features.beside(column.name, column.numbers()[codes])
            data = replace(data, features=features, numbering=[*data.numbering, column.name])
        if data.ids is None and column.kind == ID and "unnamed" not in column.name.lower():
            data = replace(data, ids=codes)
    return data


def _with_groups(
    data: Labelled, own: Sequence[Column], wanted: GroupsWanted, reading: Reading
) -> Labelled:
    """`own` are the table's own columns of groups."""
    if not (own or wanted.given):
        return data
    given = [
        column_of(values, name, f"values of {name}", data.ledger, reading, exact=False)
        for name, values in wanted.given.items()
    ]
    labels = np.full(len(data.ledger.kept), -1)
    labels[data.positions] = data.labels
    return replace(data, groups=group_columns([*own, *given], wanted, labels, data.ledger))


def _from_tables(
    sources: Sequence[Any], labels: Any, choices: Choices, reading: Reading, groups: GroupsWanted
) -> Labelled:
    named = [labels] if isinstance(labels, str) else []
    unit = [choices.unit] if choices.unit not in (None, NO_UNIT) else []
    wanted = [*named, *unit, *groups.names]
    records = Records(sources, wanted, reading, features=True, skip=choices.ignore)
    ledger, skipped = records.ledger, {records.positions[name] for name in named}
    kept = {i for name in choices.keep for i in locate(name, records.names, records.table.where)}
    grouped = [records.positions[name] for name in groups.names]
    if skipped & {*records.skipped, *kept, *grouped, *(records.positions[name] for name in unit)}:
        raise InputError(
            f"The label, {labels!r}, cannot also be ignored, kept, a group or the unit."
        )
    if both := kept & records.skipped:
        raise InputError(f"Column {records.names[both.pop()]!r} cannot be both kept and ignored.")
    # Rows with no label, such as a row of units, must not decide what the other columns hold.
    label = records.column(labels, target=True) if named else _label_column(labels, ledger)
    classes = _classes(label, ledger)
    for indices, why in (
        (records.skipped, "was to be ignored"),
        ({*records.table.row_labels} - kept, "is a saved index"),
    ):
        ledger.add(*(column_left_out(records.names[i], why) for i in sorted({*indices} - skipped)))
        skipped |= {*indices}
    unit_index = records.positions[unit[0]] if unit else None
    if unit and not choices.keeps(unit[0]):
        ledger.add(column_left_out(unit[0], "is the unit, and no feature"))
        skipped.add(records.positions[unit[0]])
    columns = {index: records.column(index) for index in records.cells if index not in skipped}
    own_groups = [columns.get(index) or records.column(index) for index in grouped]
    ungrouped = {index: column for index, column in columns.items() if index not in grouped}
    if choices.unit is None and (unit_index := _find_unit(ungrouped, choices, ledger)) is not None:
        del columns[unit_index]
    features, names = from_columns(columns.values(), ledger, choices)
    data = Labelled(
        features, *classes, records.sizes[0], ledger, label=label.name if named else "label"
    )
    data = _with_groups(_with_names(data, names), own_groups, groups, reading)
    if unit_index is None:
        return data
    units = number_units(records.cells[unit_index], records.names[unit_index], ledger)
    return replace(data, units=units[ledger.kept], unit=records.names[unit_index])


def _from_features(array: Any, ledger: Ledger, choices: Choices) -> tuple[Features, list[str]]:
    """An array's features, and the names of those that may merely number the rows."""
    if choices.embed:
        if array.ndim not in (3, 4):
            raise InputError(f"{option('embed')} needs images or text, and this array is neither.")
        return from_array(choices.embed.arrays(array[ledger.kept]), Ledger(ledger.rows)), []
    features = (from_sparse if hasattr(array, "tocsr") else from_array)(array, ledger)
    if unknown := [name for name in (*choices.ignore, *choices.keep) if name not in features.names]:
        raise InputError(
            f"{option('ignore')} and {option('keep')} take names such as 'column 1' for a dense "
            f"array, and not {unknown[0]!r}."
        )
    ledger.add(*(column_left_out(name, "was to be ignored") for name in choices.ignore))
    features = features.without([features.names.index(name) for name in choices.ignore])
    names = [features.names[index] for index in numbering_columns(features)]
    return features, [name for name in names if name not in choices.keep]


def _from_arrays(parts: Sequence[Arrays], choices: Choices, groups: GroupsWanted) -> Labelled:
    features, labels, *_ = parts[0]
    if len(parts) > 1:
        if any(x.shape[1:] != features.shape[1:] or len(x) != len(y) for x, y, *_ in parts):
            raise InputError("The arrays of the two files differ in shape.")
        features = np.concatenate([part.features for part in parts])
        labels = np.concatenate([part.labels for part in parts])
    if not features.ndim:
        raise InputError("The features must be an array, a data frame or a path.")
    if not all(features.shape):
        raise InputError(f"There are no {'feature columns' if features.shape[0] else 'rows'}.")
    remarks = [Entry(NOTED, None, part.remark) for part in parts if part.remark]
    groups = groups.as_arrays(parts[0].further, features)
    if features.dtype.kind not in "biuf":
        table = {"text": features} if features.ndim == 1 else features
        data = _from_tables([table], labels, choices, Reading(), groups)
        data.ledger.add(*remarks)
        return data
    ledger = Ledger(features.shape[0])
    ledger.add(*remarks)
    classes = _classes(_label_column(labels, ledger), ledger)
    found, numbering = _from_features(features, ledger, choices)
    data = Labelled(found, *classes, parts[0].features.shape[0], ledger, numbering=numbering)
    return _with_groups(data, [], groups, Reading())


def _from_images(
    folders: Sequence[Path], choices: Choices, progress: Callable[[int, int], None] | None
) -> Labelled:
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
    paths = [path for each in listings for path in each.paths]
    pixels = choices.embed.files(paths) if choices.embed else read_images(paths, progress)
    features = from_array(pixels, Ledger(len(pixels)))
    files = [str(path) for path in paths] + [""] * (len(part) - len(paths))
    return Labelled(features, *classes, len(listings[0].paths), ledger, files=files)


def _as_array(features: Any) -> Any:
    if hasattr(features, "tocsr"):
        rows, columns = features.shape
        return features.toarray() if columns <= _NARROW and rows * columns <= _SMALL else features
    if isinstance(features, list | tuple) and all(isinstance(each, str) for each in features):
        return np.array(features, object)  # NumPy would pad every text to the longest.
    try:
        return np.asanyarray(features)
    except ValueError as error:
        raise InputError("The rows of features differ in length.") from error


def _is_image_folder(path: Path, labels: Any) -> bool:
    """A folder is either that, with no labels named, or the parts of a Parquet table."""
    if not path.is_dir():
        return False
    if labels is None:
        return True
    from prebias.reading.parquet import find_parts

    if not find_parts(path):
        raise InputError(f"{option('labels')} does not apply to a folder of images.")
    return False


def _refuse_table_options(what: str, choices: Choices, reading: Reading) -> None:
    reading.allow(what, table=False)
    if choices.unit not in (None, NO_UNIT):
        raise InputError(f"{option('unit')} names a table's column, and {what} has none.")


def _check_image_options(choices: Choices, reading: Reading, groups: GroupsWanted) -> None:
    what = "a folder of images"
    _refuse_table_options(what, choices, reading)
    if choices.ignore or choices.keep:
        raise InputError(f"{option('ignore')} and {option('keep')} do not apply to {what}.")
    if groups.count:
        raise InputError(f"{option('group')} needs a table or arrays, and not {what}.")


def _arrays_in(path: Path, labels: Any, groups: GroupsWanted) -> Arrays:
    is_npz = path.suffix.lower() == ".npz"
    if isinstance(labels, str | None):
        return (read_npz if is_npz else read_npy)(path, labels, groups.beside)
    if is_npz:
        raise InputError(f"With an NPZ file, {option('labels')} is the name of one of its arrays.")
    return Arrays(load_npy(path), labels)


def load(
    sources: Sequence[Any],
    labels: Any,
    choices: Choices,
    reading: Reading,
    progress: Callable[[int, int], None] | None = None,
    groups: GroupsWanted = NO_GROUPS,
) -> Labelled:
    """Sources of one kind. `labels` is a name, a label for each row, or None to look for them."""
    first = sources[0]
    paths = [Path(each) for each in sources] if isinstance(first, str | os.PathLike) else []
    if paths and not paths[0].exists():
        raise InputError(f"{paths[0]} does not exist.")
    if paths and _is_image_folder(paths[0], labels):
        _check_image_options(choices, reading, groups)
        return _from_images(paths, choices, progress)

    is_frame = hasattr(first, "columns") or isinstance(first, Mapping)
    if is_frame or (paths and paths[0].suffix.lower() not in (".npz", ".npy")):
        if labels is None:
            raise InputError(f"Name the table's column of labels with {option('labels')}.")
        return _from_tables(sources, labels, choices, reading, groups)

    _refuse_table_options("an array", choices, reading)
    if paths:
        return _from_arrays([_arrays_in(path, labels, groups) for path in paths], choices, groups)
    return _from_arrays([Arrays(_as_array(first), labels)], choices, groups)
