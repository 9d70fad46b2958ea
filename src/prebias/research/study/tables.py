"""Put the per-job files together into `models.csv`, and refuse any that is incomplete."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from prebias.errors import InputError
from prebias.files import read_csv
from prebias.research.data.datasets import Dataset
from prebias.research.study.design import Design, class_sets
from prebias.research.study.splits import drawn_splits, is_paired

Files = Mapping[str, list[dict]]


def _read(paths: Iterable[str]) -> Files:
    return {path: read_csv(path).to_dict("records") for path in paths}


def _in_order(files: Files, splits: Sequence[str], data: Dataset, design: Design) -> Iterator[dict]:
    """A row for each split, set and repeat, however the jobs were sharded."""
    found = {(r["split"], r["set"], r["repeat"]): r for rows in files.values() for r in rows}
    for split in splits:
        sets = class_sets(len(data.classes), split, design)
        for members, repeat in product(sets, range(design["repeats"])):
            if (split, members.number, repeat) not in found:
                suspects = [p for p, rows in files.items() if not rows or rows[0]["split"] == split]
                raise InputError(
                    f"The results of split {split} are truncated: set {members.number}, repeat "
                    f"{repeat}, is missing. Delete {', '.join(suspects)} and run again."
                )
            yield found[split, members.number, repeat]


def collect_models(
    models: Iterable[str], measures: Iterable[str], data: Dataset, design: Design
) -> list[dict]:
    """Every model's row. One that was trained on a drawn set also gets its rows' measures."""
    rows = list(_in_order(_read(models), design["splits"], data, design))
    drawn = [row for row in rows if not is_paired(row["split"])]
    measured = _in_order(_read(measures), drawn_splits(design["splits"]), data, design)
    for row, values in zip(drawn, measured, strict=True):
        row.update(values)
    return rows


def collect_compared(models: Iterable[str], data: Dataset, design: Design) -> Iterator[dict]:
    """The rows of each compared model in turn, under its name."""
    files = _read(models)
    for name, recipe in design["recipes"]:
        own = {path: rows for path, rows in files.items() if recipe in path}
        for row in _in_order(own, design["splits"], data, design):
            yield {"model": name, **row}


def count_pairs(rows: Iterable[Mapping[str, Any]]) -> int:
    return len({row["set"] for row in rows if is_paired(row["split"])})


def only_splits(models: pd.DataFrame, splits: Sequence[str]) -> pd.DataFrame:
    """Some splits' rows, without the columns that only the other kind of split fills."""
    rows = models[models["split"].isin(splits)].reset_index(drop=True)
    is_filled = (rows.notna() & (rows != "")).any()
    return rows.loc[:, is_filled]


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
