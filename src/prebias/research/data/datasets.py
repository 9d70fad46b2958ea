"""A dataset ready for training, and the two built-in ways to make one."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from prebias.errors import InputError, nearest
from prebias.files import PathLike, atomic
from prebias.reading.idx import read_idx
from prebias.seeds import generator


@dataclass(frozen=True)
class Dataset:
    """Flat rows and their labels, which index `classes`. A network sees rows / `divisor`.

    If the rows are images, `image` has their height and width, and any channels.
    """

    train: np.ndarray
    train_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray
    classes: list[str]
    divisor: float = 1.0
    image: Sequence[int] = ()

    @property
    def row_shape(self) -> tuple[int, ...]:
        """Height × width × channels for an image, and otherwise the number of features."""
        if len(self.image) == 2:
            return (*self.image, 1)
        return tuple(self.image) or self.train.shape[1:]

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        return np.divide(rows, self.divisor, dtype=np.float32)

    @property
    def counts(self) -> np.ndarray:
        """Training rows per class."""
        return np.bincount(self.train_labels, minlength=len(self.classes))

    def pick(self, classes: Sequence[str]) -> "Dataset":
        """Only these classes, in the dataset's own order."""
        for name in classes:
            if name not in self.classes:
                raise InputError(f"There is no class {name!r}. {nearest(name, self.classes)}")
        kept = np.isin(self.classes, classes)
        label = np.cumsum(kept) - 1
        train, test = kept[self.train_labels], kept[self.test_labels]
        return Dataset(
            self.train[train],
            label[self.train_labels[train]],
            self.test[test],
            label[self.test_labels[test]],
            [name for name in self.classes if name in classes],
            self.divisor,
            self.image,
        )

    def check(self) -> None:
        if len(self.classes) < 2:
            raise InputError("The study is undefined for one class: it needs at least two.")
        for part, labels in (("training", self.train_labels), ("test", self.test_labels)):
            absent = np.setdiff1d(np.arange(len(self.classes)), labels)
            if len(absent):
                raise InputError(
                    f"Class {self.classes[absent[0]]!r} has no {part} rows. "
                    "List the others under `classes` to leave it out."
                )

    def save(self, path: PathLike) -> None:
        with atomic(path) as partial, partial.open("wb") as file:
            np.savez(file, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        try:
            with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                parts = dict(arrays)
        except (zipfile.BadZipFile, ValueError, EOFError) as error:
            raise InputError(
                f"The cached dataset {path} is corrupt ({error}). Delete it and run again."
            ) from error
        for name in ("classes", "divisor", "image"):
            parts[name] = parts[name].tolist()
        return cls(**parts)


def held_out(labels: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A mask of test rows: a seeded `share` of each class, and at least one row on each side."""
    mask = np.zeros(len(labels), bool)
    rng = generator("test split", seed)
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        mask[rows[: min(max(round(share * len(rows)), 1), len(rows) - 1)]] = True
    return mask


def from_idx(files: Mapping[str, Path]) -> Dataset:
    """A dataset from four IDX files that are named as MNIST's are."""

    def read(prefix: str) -> np.ndarray:
        for name, path in files.items():
            if name.startswith(prefix):
                return read_idx(path)
        raise InputError(f"The source has no file whose name starts with {prefix!r}.")

    train, test = (read(f"{part}-images") for part in ("train", "t10k"))
    train_labels, test_labels = (read(f"{part}-labels") for part in ("train", "t10k"))
    if (len(train), len(test)) != (len(train_labels), len(test_labels)):
        raise InputError("The IDX files hold different numbers of images and labels.")
    classes, labels = np.unique(np.concatenate([train_labels, test_labels]), return_inverse=True)
    return Dataset(
        train.reshape(len(train), -1),
        labels[: len(train)],
        test.reshape(len(test), -1),
        labels[len(train) :],
        [str(name) for name in classes],
        255.0,
        train.shape[1:] if train.ndim > 2 else (),
    )


def digits(share: float, seed: int) -> Dataset:
    """The 8 × 8 digits that come with scikit-learn."""
    from sklearn.datasets import load_digits

    images, labels = load_digits(return_X_y=True)
    images = images.astype(np.uint8)
    test = held_out(labels, share, seed)
    names = [str(digit) for digit in range(10)]
    return Dataset(images[~test], labels[~test], images[test], labels[test], names, 16.0, (8, 8))
