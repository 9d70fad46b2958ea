"""Derive the summary tables and the provenance from a run's measured tables."""

import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from prebias.files import read_csv, read_json, write_csv, write_json
from prebias.research.pipeline.fingerprints import installed, slug
from prebias.research.replication import claims, papers
from prebias.research.replication.kardis_statistics import KardisStatistics
from prebias.research.replication.papers import KARDIS, STUDY, Config
from prebias.research.replication.simulation import SETTINGS
from prebias.research.replication.study_statistics import StudyStatistics
from prebias.research.study.experiment import Experiment, joined
from prebias.research.study.recall_model import recall_model_rows
from prebias.research.study.summaries import correlation_rows, split_rows

FORMAT = 2
_PACKAGES = (
    "prebias snakemake tensorflow tensorflow-cpu keras numpy scipy scikit-learn pandas pyarrow "
    "matplotlib"
)


def derived_tables(config: Config, measured: Mapping[str, pd.DataFrame]) -> dict[str, list[dict]]:
    """The rows of every table that follows from the measured ones, by its path."""
    derived, models, size = {}, {}, config["study"]["training_size"]
    for name in config["study"]["datasets"]:
        folder = f"study/{slug(name)}"
        models[name] = joined(measured[f"{folder}/models.csv"], measured[f"{folder}/pairs.csv"])
        derived[f"{folder}/correlations.csv"] = list(correlation_rows(models[name], size))
        derived[f"{folder}/splits.csv"] = list(split_rows(models[name], size))
    derived["study/recall_model.csv"] = list(recall_model_rows(models))

    statistics: dict[str, claims.Statistics] = {}
    if names := papers.papers_datasets(config):
        statistics[STUDY] = StudyStatistics({name: Experiment.of(models[name]) for name in names})
    if papers.papers_cases(config):
        tables = (measured[f"audit/{n}.csv"] for n in ("kardis", "distributions", "simulation"))
        statistics[KARDIS] = KardisStatistics(*tables)
    derived["claims.csv"] = list(claims.claim_rows(statistics, papers.differences(config)))
    return derived


def _measured_sizes(config: Config, datasets: Mapping[str, Any]) -> dict[str, int]:
    sizes = {
        f"study/{dataset}/{table}.csv": about[table]
        for dataset, about in datasets.items()
        for table in ("models", "pairs")
    }
    if cases := [config["cases"][name] for name in config["audit"]["cases"]]:
        sizes["audit/kardis.csv"] = len(cases)
        sizes["audit/distributions.csv"] = sum(len(case["categories"]) for case in cases)
        sizes["audit/simulation.csv"] = sum(2 if setting[-1] else 1 for setting in SETTINGS)
    return sizes


def analyse(results: Path, config: Config) -> None:
    """`config` holds the study, the audit, and the catalogue entries that they use."""
    names = map(slug, config["study"]["datasets"])
    datasets = {name: read_json(results / "study" / name / "dataset.json") for name in names}
    sizes = _measured_sizes(config, datasets)  # Recorded, so that a table cut short is never drawn.
    measured = {name: read_csv(results / name, rows) for name, rows in sizes.items()}
    for name, about in datasets.items():
        about["recipe"] = measured[f"study/{name}/models.csv"]["recipe"].iloc[0]
    for name, rows in derived_tables(config, measured).items():
        write_csv(results / name, rows, claims.COLUMNS if name == "claims.csv" else ())
        sizes[name] = len(rows)

    versions = {name: installed(name) for name in _PACKAGES.split() if installed(name)}
    write_json(
        results / "provenance.json",
        {
            "format": FORMAT,
            "versions": {"python": platform.python_version(), **versions},
            "platform": f"{platform.system()} {platform.machine()}",
            "differences": papers.differences(config),
            "datasets": datasets,
            "rows": sizes,
            "config": config,
        },
    )
