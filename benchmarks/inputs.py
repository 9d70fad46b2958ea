"""The data that several suites use."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import yaml
from timing import ROOT

from prebias.research.data.datasets import from_idx
from prebias.research.data.fetch import fetch


def download(name, folder, mirror):
    source = yaml.safe_load((ROOT / "config/config.yaml").read_text())["sources"][name]
    for file, sha256 in source["files"].items():
        fetch(
            folder / name / file,
            source=name,
            sha256=sha256,
            addresses=source["addresses"],
            mirror=mirror,
        )
    return {file: folder / name / file for file in source["files"]}


def images(name, folder, mirror):
    return from_idx(download(name, folder, mirror))


def people(rows):
    rng = np.random.default_rng(rows)

    def text(*names):
        return pa.array(names).take(rng.integers(len(names), size=rows))

    region = rng.integers(8, size=rows)
    return pa.table(
        {
            "id": np.arange(rows),
            "age": rng.integers(18, 90, rows),
            "job": text("Clerk", "Farm worker", "Teacher", "Manager, retail", "Driver"),
            "region": pa.array([f"Region {letter}" for letter in "ABCDEFGH"]).take(region),
            "sex": text("Female", "Male"),
            "income": rng.lognormal(10, 1, rows).round(2),
            "grade": text("Low", "Medium", "High", "Very high", "Unrated"),
            "approved": pa.array(["no", "yes"]).take(
                (rng.random(rows) < 0.3 + region / 50).astype(int)
            ),
        }
    )
