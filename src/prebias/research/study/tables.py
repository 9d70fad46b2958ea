"""Put the per-job files together into `models.csv`, and refuse any that is incomplete."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from prebias.errors import InputError
from prebias.files import read_csv
from prebias.research.data.datasets import Dataset
from prebias.research.study.design import Pair


def collect_models(
    paths: Sequence[str],
    classes: Sequence[str],
    pairs: Sequence[Pair],
    splits: Sequence[str],
    repeats: int,
) -> list[dict]:
    """Every model's row, in one order however the jobs were sharded."""
    files = {path: read_csv(path).to_dict("records") for path in paths}
    found = {
        (row["split"], row["class_a"], row["class_b"], row["repeat"]): row
        for rows in files.values()
        for row in rows
    }
    rows = []
    for split, (a, b), repeat in product(splits, pairs, range(repeats)):
        if (key := (split, classes[a], classes[b], repeat)) not in found:
            suspects = [path for path in paths if f"/{split.replace('/', '-')}/" in path]
            raise InputError(
                f"The results of split {split} are truncated: classes {classes[a]} and "
                f"{classes[b]}, repeat {repeat}, are missing. "
                f"Delete {', '.join(suspects)} and run again."
            )
        rows.append(found[key])
    return rows


def stored_split(models: pd.DataFrame, split: str) -> list[dict]:
    return models[models["split"] == split].to_dict("records")


def describe(data: Dataset, name: str, entry: Mapping[str, Any]) -> dict[str, Any]:
    """What the figures and the report say about a dataset."""
    content = hashlib.sha256()
    for array in (data.train, data.train_labels, data.test, data.test_labels):
        content.update(array.tobytes())
    shown = {str(index): title for index, title in enumerate(entry.get("class_names", []))}
    return {
        "name": name,
        "title": entry.get("title", name),
        "classes": {each: shown.get(each, each) for each in data.classes},
        "train_rows": len(data.train),
        "test_rows": len(data.test),
        "features": data.train.shape[1],
        "sha256": content.hexdigest(),
    }
