"""Derive the summary tables and the provenance from a run's measured tables."""

import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from prebias.files import read_csv, read_json, write_csv, write_json
from prebias.research.pipeline.fingerprints import installed, slug
from prebias.research.replication.claims import KARDIS, STUDY, claim_rows, differences
from prebias.research.replication.kardis_statistics import KardisStatistics
from prebias.research.replication.simulation import SETTINGS
from prebias.research.replication.study_statistics import StudyStatistics
from prebias.research.study.correlations import correlation_rows, joined, split_rows
from prebias.research.study.recall_model import recall_model_rows

_PACKAGES = (
    "prebias snakemake tensorflow tensorflow-cpu keras numpy scipy scikit-learn pandas pyarrow "
    "matplotlib"
)


def analyse(results: Path, config: Mapping[str, Any]) -> None:
    """`config` holds the study, the audit, and the catalogue entries that they use."""
    sizes: dict[str, int] = {}  # Recorded so that a table cut short later is never drawn.

    def read(name: str, rows: int) -> pd.DataFrame:
        sizes[name] = rows
        return read_csv(results / name, rows)

    def write(name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        write_csv(results / name, rows := list(rows))
        sizes[name] = len(rows)

    tables, datasets = {}, {}
    for name in config["study"]["datasets"]:
        folder = f"study/{slug(name)}"
        about = datasets[slug(name)] = read_json(results / folder / "dataset.json")
        models = read(f"{folder}/models.csv", about["models"])
        tables[name] = joined(models, read(f"{folder}/pairs.csv", about["pairs"]))
        about["recipe"] = models["recipe"].iloc[0]
        write(f"{folder}/correlations.csv", correlation_rows(tables[name]))
        write(f"{folder}/splits.csv", split_rows(tables[name]))
    write("study/recall_model.csv", recall_model_rows(tables))

    cases = [config["cases"][name] for name in config["audit"]["cases"]]
    kardis = KardisStatistics(
        read("audit/kardis.csv", len(cases)),
        read("audit/distributions.csv", sum(len(case["categories"]) for case in cases)),
        read("audit/simulation.csv", sum(2 if setting[-1] else 1 for setting in SETTINGS)),
    )
    departures = differences(config)
    write("claims.csv", claim_rows({STUDY: StudyStatistics(tables), KARDIS: kardis}, departures))

    versions = {name: installed(name) for name in _PACKAGES.split() if installed(name)}
    write_json(
        results / "provenance.json",
        {
            "format": 1,
            "versions": {"python": platform.python_version(), **versions},
            "platform": f"{platform.system()} {platform.machine()}",
            "differences": departures,
            "datasets": datasets,
            "rows": sizes,
            "config": config,
        },
    )
