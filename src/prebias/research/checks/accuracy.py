"""Sum up how well the screen's forecasts and advice held."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from prebias.files import read_csv
from prebias.stats.correlation import pearson


def complete(path: str) -> pd.DataFrame:
    """One dataset's rows of `classes.csv`, refused if any are missing."""
    table = read_csv(path)
    return read_csv(path, int(table["forecasts"].iloc[0]) if len(table) else 1).drop(
        columns="forecasts"
    )


def accuracy_rows(classes: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for dataset, table in classes.groupby("dataset", sort=False):
        forecast, measured = (
            table["forecast_recall"].to_numpy(),
            table["measured_recall"].to_numpy(),
        )
        baseline = table["nearest_neighbour_recall"].to_numpy()
        yield {
            "dataset": dataset,
            "rows": table["dataset_rows"].iloc[0],
            "forecasts": len(table),
            "pearson": float(pearson(forecast, measured)),
            "mean_error": abs(forecast - measured).mean(),
            "baseline_pearson": float(pearson(baseline, measured)),
            "baseline_error": abs(baseline - measured).mean(),
            "mean_bias": (forecast - measured).mean(),
            "worst_error": abs(forecast - measured).max(),
            "interval_coverage": table["measured_recall"]
            .between(table["low"], table["high"])
            .mean(),
        }


def advice_rows(classes: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """For each cause named in a thinned version: what giving every row back did to recall."""
    named = classes[(classes["version"] != "whole") & classes["cause"].notna()]
    for cause, table in named.groupby("cause"):
        gain = table["whole_recall"] - table["measured_recall"]
        yield {
            "cause": cause,
            "classes": len(table),
            "were_thinned": int((table["rows"] <= table["whole_rows"] / 2).sum()),
            "mean_gain": gain.mean(),
            "gained_five_points": int((gain >= 0.05).sum()),
            "rival_confirmed": int((table["confused_with"] == table["measured_confusion"]).sum()),
        }


def table_accuracy(classes: pd.DataFrame) -> dict[str, float]:
    """Over classes. `inside` is the share of the models' own recalls that the intervals hold."""
    errors = classes["forecast_recall"] - classes["measured_recall"]
    return {
        "mean_error": errors.abs().mean(),
        "mean_bias": errors.mean(),
        "worst_error": errors.abs().max(),
        "inside": classes["inside"].mean(),
        "mean_width": (classes["high"] - classes["low"]).mean(),
    }
