"""A user's own dataset, read and prepared exactly as the screen does it."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from prebias.columns.categories import find
from prebias.errors import entered_through
from prebias.reading.options import Reading
from prebias.report.words import printable
from prebias.research.data.datasets import Dataset, held_out
from prebias.screening.features import Choices
from prebias.screening.labelled import Labelled, load
from prebias.screening.preparing import Prepared, prepared
from prebias.screening.scaling import scaled


def _choices(entry: Mapping[str, Any]) -> Choices:
    keep = np.atleast_1d(entry.get("keep", [])).tolist()
    return Choices(entry.get("ignore", []), keep, entry.get("unit"), texts=False)


def _test_rows(data: Prepared, share: float, seed: int) -> np.ndarray:
    """A share of each class, with copies and the rows of one unit on the same side."""
    if data.blocks is None:
        return held_out(data.data.labels, share, seed)
    firsts = np.unique(data.blocks, return_index=True)[1]
    return held_out(data.data.labels[firsts], share, seed)[data.blocks]


def _load(entry: Mapping[str, Any]) -> Labelled:
    paths = [entry[name] for name in ("file", "test_file") if name in entry]
    reading = Reading(**{f.name: entry[f.name] for f in fields(Reading) if f.name in entry})
    return load(paths, entry.get("label"), _choices(entry), reading)


@entered_through("config")
def count_classes(entry: Mapping[str, Any]) -> int:
    """How many classes a config entry has. Images are not opened for it."""
    if Path(entry["file"]).is_dir() and "label" not in entry:
        from prebias.reading.images import list_images

        return len(set(list_images(Path(entry["file"])).classes))
    return len(_load(entry).classes)


@entered_through("config")
def as_dataset(entry: Mapping[str, Any], share: float) -> Dataset:
    """A config entry's dataset, with its own test rows or a seeded share of each class."""
    ready = prepared(_load(entry), _choices(entry))
    data = ready.data
    if "test_file" in entry:
        test = data.positions >= data.first_rows
    else:
        test = _test_rows(ready, share, entry["seed"])
    rows = scaled(data.features, data.ledger, np.flatnonzero(~test))
    for each in data.ledger.entries:
        print(printable(f"{entry['file']}: {each}"))
    classes = list(data.classes)
    for name in map(str, entry.get("classes", [])):  # The config's 1.0 is the table's 1.
        if (index := find(name, data.classes)) is not None:
            classes[index] = name
    # With a pixel ignored, or missing somewhere, the rows no longer have the images' shape.
    image = data.features.image if np.prod(data.features.image) == rows.shape[1] else ()
    parts = rows[~test], data.labels[~test], rows[test], data.labels[test]
    return Dataset(*parts, classes, image=image)
