"""NPZ files, and NPY files with their labels beside them. Nothing is ever unpickled."""

import math
import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from prebias.errors import InputError, listed, nearest, option
from prebias.reading.limits import check_archive, check_cells
from prebias.reading.tables import explained

_LABELS = ("labels", "label", "y", "y_train", "train_labels", "targets", "target", "arr_1")
_FEATURES = ("features", "x", "x_train", "train_images", "images", "embeddings", "data", "arr_0")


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


def read_npz(path: Path, label: str | None) -> tuple[np.ndarray, np.ndarray, str]:
    """The features, the labels and a remark. Arrays go by usual names, or as the only other."""
    with explained(path), zipfile.ZipFile(path) as archive:
        check_archive(path)
        members = {each.filename.removesuffix(".npy"): each for each in archive.infolist()}
        if (labels := _choose([*members], [label] if label else _LABELS)) is None:
            wanted = repr(label) if label else f"named as labels: name it with {option('labels')}"
            raise InputError(f"{path} has no array {wanted}. {nearest(label or 'y', members)}")
        others = [name for name in members if name != labels]
        usual = (*_twins(labels, _LABELS, _FEATURES), *_FEATURES)
        if (features := others[0] if len(others) == 1 else _choose(others, usual)) is None:
            raise InputError(f"Name the array of features in {path} 'features'. Found: {others}.")
        x, y = (_load(archive.open(members[n]), members[n].file_size) for n in (features, labels))
    unread = listed(name for name in others if name != features)
    return x, y, unread and f"Only {features!r} and {labels!r} were read, and not {unread}."


def load_npy(path: Path) -> np.ndarray:
    with explained(path):
        return _load(path.open("rb"), path.stat().st_size)


def read_npy(path: Path, label: str | None) -> tuple[np.ndarray, np.ndarray, str]:
    """As `read_npz`. `label` is the path of the labels, or their name in the same folder."""
    features = load_npy(path)
    beside = [each.name for each in path.parent.iterdir() if each.name != path.name]
    # Plain names only: `y_train` beside `x_test` is not its labels.
    plain = [name for name in _LABELS if "_" not in name]
    stems = [label] if label else [*_twins(path.stem, _FEATURES, plain), *plain]
    name = _choose(beside, (stem + end for stem in stems for end in (".npy", ".csv", ".txt", "")))
    file = Path(label) if label and Path(label).is_file() else name and path.with_name(name)
    if not file:
        raise InputError(
            f"There are no labels beside {path}. Name their file with {option('labels')}."
        )
    if file.suffix.lower() == ".npy":
        labels = load_npy(file)
    else:
        with explained(file):
            lines = [line.strip() for line in file.read_text("utf-8-sig").rstrip().splitlines()]
        has_header = len(lines) == len(features) + 1
        labels = np.array(lines[1:] if has_header else lines)
    return features, labels, f"The labels are those of {file.name}."
