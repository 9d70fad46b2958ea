"""A user's labelled data, cleaned in one way for the screen and the study."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from prebias.data.categories import key
from prebias.data.features import scaled
from prebias.data.leaks import distinct_rows, suspect_columns
from prebias.data.sources import Labelled, from_files
from prebias.data.tables import Reading
from prebias.errors import InputError
from prebias.research.data.datasets import Dataset, held_out


def cleaned(data: Labelled) -> Labelled:
    """Without the columns and rows that would flatter a forecast or a test score."""
    suspects = suspect_columns(data.features, data.labels)
    alone = len(suspects) == len(data.features.names)
    if alone and len(data.features.levels) == len(suspects):
        reasons = (f"{data.features.names[i]!r} {suspects[i]}" for i in suspects)
        raise InputError(
            f"No feature is left: {', '.join(reasons)}. Free text needs embedding first."
        )
    fate = "It was kept, as no other feature is left." if alone else "It was left out."
    notes = [f"Column {data.features.names[i]!r} {why}. {fate}" for i, why in suspects.items()]
    features = data.features.without([] if alone else list(suspects))
    rows, note = distinct_rows(features, data.labels)
    notes += [note] if note else []
    return replace(data, features=features, notes=data.notes + notes).take(rows)


def _from_entry(entry: Mapping[str, Any]) -> Labelled:
    paths = [Path(entry[name]) for name in ("file", "test_file") if name in entry]
    reading = Reading(**{f.name: entry[f.name] for f in fields(Reading) if f.name in entry})
    return from_files(paths, entry.get("label"), entry.get("ignore", []), reading)


def count_classes(entry: Mapping[str, Any]) -> int:
    """How many classes a config entry has. Images are not opened for it."""
    if Path(entry["file"]).is_dir():
        from prebias.data.images import list_images

        return len(set(map(key, list_images(Path(entry["file"]))[1])))
    return len(_from_entry(entry).classes)


def as_dataset(entry: Mapping[str, Any], share: float) -> Dataset:
    """A config entry's dataset, with its own test rows or a seeded share of each class."""
    data = cleaned(_from_entry(entry))
    test = data.source > 0 if "test_file" in entry else held_out(data.labels, share, entry["seed"])
    rows = scaled(data.features, np.flatnonzero(~test))
    for note in data.notes:
        print(f"{entry['file']}: {note}")
    return Dataset(rows[~test], data.labels[~test], rows[test], data.labels[test], data.classes)
