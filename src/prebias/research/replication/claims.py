"""Set every published claim against this run, unless the run is not the papers'."""

import csv
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from prebias.research.replication.verdict import NOT_JUDGED, verdict
from prebias.research.study.intervals import Estimate
from prebias.research.study.splits import minority_share

STUDY, KARDIS = "Schneider 2019", "Yik 2022"

# Kept apart from config/config.yaml, which users edit.
_SPLITS = ("50/50", "45/55", "40/60", "35/65", "30/70", "25/75")
_SETTINGS = {"repeats": 4, "training_size": "fixed", "minority": "alternate"}
_MODEL = {
    "hidden_units": 512,
    "dropout": 0.2,
    "learning_rate": 0.001,
    "batch_size": 32,
    "max_epochs": 20,
    "patience": 0,
}
_DATASETS = ("mnist", "fashion-mnist")
_ALPHA = 0.05
_COMPAS = {
    "source": "compas",
    "outcome": "score_text",
    "group": "race",
    "tested": "African-American",
}
_CAUCASIAN = _COMPAS | {"reference": "Caucasian"}
_ADULT = {"source": "adult", "outcome": "income", "group": "sex", "tested": "Female"}
_CASES: dict[str, Any] = {
    "adult": _ADULT | {"reference": "Male"},
    "compas": _CAUCASIAN,
    "compas-battery": {**_CAUCASIAN, "where": ["c_charge_desc=Battery"]},
    "compas-possession": {
        **_CAUCASIAN,
        "where": ["c_charge_desc~Possession", "c_charge_desc!~Aggravated"],
    },
    "compas-uniform": {**_COMPAS, "weights": [1, 1, 1]},
}


def _without(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}


def _study_differences(config: Mapping[str, Any]) -> Iterator[str]:
    study = config["study"]
    for name in _DATASETS:
        if name not in study["datasets"]:
            yield f"{name} was not run"
        elif _without(config["datasets"][name], "title", "class_names") != {"source": name}:
            yield f"datasets.{name} is altered"
    if set(map(minority_share, study["splits"])) != set(map(minority_share, _SPLITS)):
        yield f"the splits are {', '.join(study['splits'])}"
    for settings, papers in ((study, _SETTINGS), (study["model"], _MODEL)):
        for key, value in papers.items():
            if settings[key] != value:
                yield f"{key} is {settings[key]}, not {value}"


def _kardis_differences(config: Mapping[str, Any]) -> Iterator[str]:
    if config["audit"]["alpha"] != _ALPHA:
        yield f"alpha is {config['audit']['alpha']}, not {_ALPHA}"
    run = {name: config["cases"][name] for name in _CASES if name in config["audit"]["cases"]}
    if missing := [name for name in _CASES if name not in run]:
        yield f"{', '.join(missing)} {'was' if len(missing) == 1 else 'were'} not run"
    if any("counts" in case for case in run.values()):
        yield "counts come from the config and not from the raw files"
    for name, case in run.items():
        keys = ("title", "columns", "categories", "counts", "reference_counts")
        if _without(case, *keys) != _CASES[name]:
            yield f"cases.{name} is altered"


def differences(config: Mapping[str, Any]) -> dict[str, list[str]]:
    """For each paper, how this config departs from it. Seeds and shards do not count."""
    return {STUDY: list(_study_differences(config)), KARDIS: list(_kardis_differences(config))}


def claim_rows(
    statistics: Mapping[str, object], departures: Mapping[str, list[str]]
) -> Iterator[dict[str, Any]]:
    """The rows of `claims.csv`, from each paper's statistics and the config's departures."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        claims = list(csv.DictReader(file))
    for claim in claims:
        statistic = getattr(statistics[claim["paper"]], claim["statistic"])
        try:
            estimate = statistic(claim["subject"], claim["detail"])
        except KeyError:
            estimate = Estimate(math.nan)
        low, high = float(claim["range_low"] or "-inf"), float(claim["range_high"] or "inf")
        result, note = verdict(estimate, claim["kind"], low, high), claim["remark"]
        if departed := departures[claim["paper"]]:
            result, note = (
                NOT_JUDGED,
                f"The config differs from the paper's: {'; '.join(departed)}.",
            )
        elif result == NOT_JUDGED:
            note = "undefined"
        yield {
            "paper": claim["paper"],
            "claim": claim["claim"],
            "published": float(claim["published"] or "nan"),
            **dict(
                zip(
                    ("replicated", "low", "high"),
                    (round(float(x), 7) for x in estimate),
                    strict=True,
                )
            ),
            "verdict": result,
            "stated": claim["stated"],
            **{key: claim[key] for key in ("statistic", "subject", "detail")},
            "note": note,
        }
