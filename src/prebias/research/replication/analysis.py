"""Derive the summary tables and the provenance from a run's measured tables."""

import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from prebias.files import read_csv, read_json, write_csv, write_json
from prebias.research.pipeline.fingerprints import installed, slug
from prebias.research.replication import claims, papers
from prebias.research.replication.kardis_statistics import KardisStatistics
from prebias.research.replication.papers import KARDIS, STUDY, Config
from prebias.research.replication.simulation import SETTINGS
from prebias.research.replication.study_statistics import StudyStatistics
from prebias.research.study.comparison import compared_models, finding_rows, weighting_rows
from prebias.research.study.experiment import Experiment, Tables, paired_models
from prebias.research.study.ranking import ranking_rows
from prebias.research.study.recall_model import recall_model_rows
from prebias.research.study.splits import drawn_splits, paired_splits
from prebias.research.study.summaries import correlation_rows, split_rows
from prebias.research.study.tables import only_splits

FORMAT = 2
WORK = "study/work.csv"
_PACKAGES = (
    "prebias snakemake tensorflow tensorflow-cpu keras numpy scipy scikit-learn pandas pyarrow "
    "matplotlib"
)


def _work_exponent(tables: Tables) -> float:
    if WORK not in tables:  # Results from before 0.5.0 kept the exponent, but not the counts.
        return tables["claims.csv"].query("statistic == 'growth'")["replicated"].item()
    slope, _intercept = np.polyfit(np.log(tables[WORK]["rows"]), np.log(tables[WORK]["values"]), 1)
    return slope


def _of_pairs(
    table: pd.DataFrame, folder: str, study: Config, measured: Tables
) -> dict[str, list[dict]]:
    size = study["training_size"]
    derived = {
        f"{folder}/correlations.csv": list(correlation_rows(table, size)),
        f"{folder}/splits.csv": list(split_rows(table, size)),
    }
    if study.get("compare"):
        tables = compared_models(folder, study, measured)
        derived[f"{folder}/findings.csv"] = list(finding_rows(tables, study))
        derived[f"{folder}/weighting.csv"] = list(weighting_rows(tables, study))
    return derived


def derived_tables(config: Config, measured: Tables) -> dict[str, list[dict]]:
    """The rows of every table that follows from the measured ones, by its path."""
    study, derived, models = config["study"], dict[str, list[dict]](), {}
    for name in study["datasets"]:
        folder = f"study/{slug(name)}"
        if paired_splits(study["splits"]):
            models[name] = paired_models(folder, study, measured)
            derived |= _of_pairs(models[name], folder, study, measured)
        if drawn := drawn_splits(study["splits"]):
            table = only_splits(measured[f"{folder}/models.csv"], drawn)
            derived[f"{folder}/ranking.csv"] = list(ranking_rows(table))
    derived["study/recall_model.csv"] = list(recall_model_rows(models))

    statistics: dict[str, claims.Statistics] = {}
    if STUDY in papers.papers_in(config):
        runs = {name: Experiment.of(models[name]) for name in papers.papers_datasets(config)}
        statistics[STUDY] = StudyStatistics(runs, _work_exponent(measured))
    if papers.papers_cases(config):
        tables = (measured[f"audit/{n}.csv"] for n in ("kardis", "distributions", "simulation"))
        statistics[KARDIS] = KardisStatistics(*tables)
    derived["claims.csv"] = list(claims.claim_rows(statistics, papers.differences(config)))
    return derived


def _measured_sizes(config: Config, datasets: Mapping[str, Any]) -> dict[str, int]:
    study, sizes = config["study"], dict[str, int]()
    per_pair = len(paired_splits(study["splits"])) * study["repeats"]
    for dataset, about in datasets.items():
        sizes[f"study/{dataset}/models.csv"] = about["models"]
        if per_pair:
            sizes[f"study/{dataset}/pairs.csv"] = about["pairs"]
        if compared := len(study.get("compare", {})):
            sizes[f"study/{dataset}/compared.csv"] = compared * about["pairs"] * per_pair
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
    if STUDY in papers.papers_in(config):
        measured[WORK] = read_csv(results / WORK)
        sizes[WORK] = len(measured[WORK])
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
