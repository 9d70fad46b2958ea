"""NPZ files, which are never unpickled."""

import math
import zipfile
import zlib
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from prebias.errors import InputError, nearest
from prebias.reading.limits import check_archive

_LABELS = ("labels", "label", "y", "y_train", "train_labels", "targets", "target", "arr_1")
_FEATURES = ("features", "x", "x_train", "train_images", "images", "embeddings", "data", "arr_0")


def _read(archive: zipfile.ZipFile, name: str, path: Path) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        old = npy.read_magic(member) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(member)
        if dtype.hasobject:
            raise InputError(
                f"The array {name!r} in {path} holds pickled objects, which could run code, so it "
                "was not loaded. Save it as numbers, or as text with .astype(str)."
            )
        if math.prod(shape) * dtype.itemsize > archive.getinfo(f"{name}.npy").file_size:
            raise InputError(f"The array {name!r} claims more than {path} holds.")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)


def _choose(names: list[str], usual: tuple[str, ...]) -> str | None:
    folded = {name.casefold(): name for name in names}
    return next((folded[name] for name in usual if name in folded), None)


def read_npz(path: Path, label: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The features and the labels: by their usual names, or as the only other array."""
    try:
        check_archive(path)
        with zipfile.ZipFile(path) as archive:
            names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
            labels = _choose(names, (label.casefold(),) if label else _LABELS)
            if labels is None:
                wanted = f"no array {label!r}" if label else "no array named as labels; use --label"
                raise InputError(f"{path} has {wanted}. {nearest(label or 'labels', names)}")
            others = [name for name in names if name != labels]
            twins = (
                labels.casefold().replace("y", "x", 1),
                labels.casefold().replace("labels", "images"),
            )
            features = others[0] if len(others) == 1 else _choose(others, (*twins, *_FEATURES))
            if features is None:
                raise InputError(
                    f"Name the array of features in {path} 'features'. Found: {others}."
                )
            return _read(archive, features, path), _read(archive, labels, path)
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read {path} as NPZ: {error}.") from error
