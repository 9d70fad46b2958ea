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
from prebias.screening.labelled import Labelled, load
from prebias.screening.preparing import prepared
from prebias.screening.scaling import scaled


def _load(entry: Mapping[str, Any]) -> Labelled:
    paths = [entry[name] for name in ("file", "test_file") if name in entry]
    reading = Reading(**{f.name: entry[f.name] for f in fields(Reading) if f.name in entry})
    return load(paths, entry.get("label"), entry.get("ignore", []), reading)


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
    data = prepared(_load(entry))
    if "test_file" in entry:
        test = data.positions >= data.first_rows
    else:
        test = held_out(data.labels, share, entry["seed"])
    rows = scaled(data.features, data.ledger, np.flatnonzero(~test))
    for each in data.ledger.entries:
        print(printable(f"{entry['file']}: {each}"))
    classes = list(data.classes)
    for name in map(str, entry.get("classes", [])):  # The config's 1.0 is the table's 1.
        if (index := find(name, data.classes)) is not None:
            classes[index] = name
    return Dataset(rows[~test], data.labels[~test], rows[test], data.labels[test], classes)
