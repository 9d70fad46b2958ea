"""Inputs where reading is most of the work."""

import csv
import shutil
from functools import partial

import numpy as np
import stock
from inputs import people
from timing import PREBIAS, STOCK, Row, call, command, flags

import prebias

_GZIP = {"method": "gzip", "compresslevel": 1}
_QUESTION = {"outcome": "approved", "group": "region"}


def _save_arff(table, path):
    kinds = {
        name: "numeric"
        if column.dtype.kind in "if"
        else "{" + ",".join(f"'{value}'" for value in column.unique()) + "}"
        for name, column in table.items()
    }
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    rows = table.to_csv(index=False, header=False, quotechar="'", quoting=csv.QUOTE_NONNUMERIC)
    path.write_text(f"@relation people\n{header}@data\n{rows}")


def _save_parts(table, path):
    shutil.rmtree(path, ignore_errors=True)
    table.to_parquet(path, partition_cols=["sex"])


# For each format: its suffix, the rows of the large input, and how to save it.
_FORMATS = {
    "gzipped CSV": (
        "csv.gz",
        10**6,
        lambda t, path: t.to_csv(path, index=False, compression=_GZIP),
    ),
    "JSON Lines": ("jsonl", 10**6, lambda t, path: t.to_json(path, orient="records", lines=True)),
    "Parquet parts": ("parquet", 10**6, _save_parts),
    "Stata": ("dta", 10**6, lambda t, path: t.to_stata(path, write_index=False)),
    "ARFF": ("arff", 200_000, _save_arff),
    "workbook": ("xlsx", 50_000, lambda t, path: t.to_excel(path, index=False)),
}


def reading(folder, _):
    for name, (suffix, large, save) in _FORMATS.items():
        for rows in (2000, large):
            path, size = folder / f"people.{suffix}", f"{rows:,} rows, {name}"
            save(people(rows).to_pandas(), path)
            repeats = 1 if rows == large else 3
            ours = command(*PREBIAS, "audit", path, *flags(_QUESTION), repeats=3)
            theirs = command(*STOCK, "crosstab", path, "region", "approved", repeats=repeats)
            yield Row("Audit", "command", size, ours, "pandas and SciPy", theirs)
            ours = call(partial(prebias.audit, path, **_QUESTION), 3)
            theirs = call(partial(stock.crosstab, str(path), **_QUESTION), repeats)
            yield Row("Audit", "library", size, ours, "pandas and SciPy", theirs)

    rng, path = np.random.default_rng(0), folder / "notes.csv"
    notes = [rng.bytes(8000).hex(" ", 2) for _ in range(5000)]
    people(5000).to_pandas().assign(note=notes).to_csv(path, index=False)
    ours = command(*PREBIAS, "screen", path, "--label", "approved")
    yield Row("Screen", "command", "100 MB of long text cells", ours)
