"""NPZ files, and NPY files with their labels beside them. Nothing is ever unpickled."""

import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from prebias.errors import InputError, listed, nearest, option
from prebias.reading.limits import check_archive, check_cells
from prebias.reading.tables import explained

_LABELS = ("labels", "label", "y", "y_train", "train_labels", "targets", "target", "arr_1")
_FEATURES = ("features", "x", "x_train", "train_images", "images", "embeddings", "data", "arr_0")


class Arrays(NamedTuple):
    """`further` has other arrays that were asked for, by name. `remark` is for the ledger."""

    features: Any
    labels: Any
    remark: str = ""
    further: Mapping[str, np.ndarray] = {}


def _load(file: Any, size: int) -> np.ndarray:
    """The array in an open file of `size` bytes. Its header is checked first."""
    with file:
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise InputError(
                f"The array {file.name} holds pickled objects, which could run code, so it was not "
                "loaded. Save it as numbers, or as text with .astype(str)."
            )
        check_cells(math.prod(shape[:1]), math.prod(shape[1:]))
        if math.prod(shape) * dtype.itemsize > size:
            raise InputError(f"The array {file.name} claims more than its file holds.")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _choose(names: Sequence[str], usual: Iterable[str]) -> str | None:
    folded = {name.casefold(): name for name in names}
    return next((folded[name.casefold()] for name in usual if name.casefold() in folded), None)


def _twins(name: str, roles: Sequence[str], others: Sequence[str]) -> list[str]:
    """The names that `name` has in another role: `y_test` and `labels_test` for `x_test`."""
    role = re.compile(f"(?i)(?<![a-z])({'|'.join(roles)})(?![a-z])")
    return [role.sub(other, name) for other in others] + [f"{name}_{other}" for other in others]


def read_npz(path: Path, label: str | None, further: Sequence[str] = ()) -> Arrays:
    """Arrays go by usual names, or as the only other. `further` names more arrays to read."""
    with explained(path), zipfile.ZipFile(path) as archive:
        check_archive(path)
        members = {each.filename.removesuffix(".npy"): each for each in archive.infolist()}

        def named(name: str) -> str:
            if (found := _choose([*members], [name])) is None:
                raise InputError(f"{path} has no array {name!r}. {nearest(name, members)}")
            return found

        def load(name: str) -> np.ndarray:
            return _load(archive.open(members[name]), members[name].file_size)

        if (labels := named(label) if label else _choose([*members], _LABELS)) is None:
            raise InputError(
                f"{path} has no array named as labels: name it with {option('labels')}. "
                f"{nearest('y', members)}"
            )
        further = [named(name) for name in further]
        others = [name for name in members if name not in (labels, *further)]
        usual = (*_twins(labels, _LABELS, _FEATURES), *_FEATURES)
        if (features := others[0] if len(others) == 1 else _choose(others, usual)) is None:
            raise InputError(f"Name the array of features in {path} 'features'. Found: {others}.")
        unread = listed(name for name in others if name != features)
        remark = (
            unread and f"Only {listed([features, labels, *further])} were read, and not {unread}."
        )
        return Arrays(load(features), load(labels), remark, {n: load(n) for n in further})


def load_npy(path: Path) -> np.ndarray:
    with explained(path):
        return _load(path.open("rb"), path.stat().st_size)


def _find_beside(path: Path, stems: Sequence[str]) -> Path | None:
    beside = [each.name for each in path.parent.iterdir() if each.name != path.name]
    name = _choose(beside, (stem + end for stem in stems for end in (".npy", ".csv", ".txt", "")))
    return path.with_name(name) if name else None


def _named_file(path: Path, name: str) -> Path | None:
    return Path(name) if Path(name).is_file() else _find_beside(path, [name])


def _value_for_each_row(file: Path, rows: int) -> np.ndarray:
    """An NPY file, or text with a line for each row and perhaps a header."""
    if file.suffix.lower() == ".npy":
        return load_npy(file)
    with explained(file):
        lines = [line.strip() for line in file.read_text("utf-8-sig").rstrip().splitlines()]
    return np.array(lines[1:] if len(lines) == rows + 1 else lines)


def read_npy(path: Path, label: str | None, further: Sequence[str] = ()) -> Arrays:
    """`label` and each of `further` is a file's path, or its name in the same folder."""
    features = load_npy(path)
    # Plain names only: `y_train` beside `x_test` is not its labels.
    plain = [name for name in _LABELS if "_" not in name]
    usual = [*_twins(path.stem, _FEATURES, plain), *plain]
    if not (file := _named_file(path, label) if label else _find_beside(path, usual)):
        raise InputError(
            f"There are no labels beside {path}. Name their file with {option('labels')}."
        )
    others = {}
    for name in further:
        if not (other := _named_file(path, name)):
            raise InputError(f"There is no file {name!r}, here or beside {path}.")
        others[other.stem] = _value_for_each_row(other, len(features))
    labels = _value_for_each_row(file, len(features))
    return Arrays(features, labels, f"The labels are those of {file.name}.", others)
