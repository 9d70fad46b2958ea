"""Rank the measures by how well they predict the scores of models on drawn sets of classes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from prebias.seeds import generator
from prebias.stats.correlation import pearson

# The way that a score should move as the measure grows.
DIRECTIONS = {
    "alpha": -1,
    "entropy": 1,
    "norm": -1,
    "rarity": -1,
    "centroid_distance": 1,
    "forecast": 1,
}
FORECASTS = {"accuracy": "forecast", "recall_worst": "forecast_worst"}  # For each score.
LEAST_SETS = 10  # A bootstrap of fewer is too narrow.
_DRAWS = 2000


def _resamples(sets: pd.Series) -> np.ndarray:
    """Draws × row numbers. Models on one set share their rows, so they are drawn together."""
    rows = np.argsort(sets.to_numpy(), kind="stable").reshape(sets.nunique(), -1)
    drawn = generator("resampled sets").integers(len(rows), size=(_DRAWS, len(rows)))
    return rows[drawn].reshape(_DRAWS, -1)


def _interval(draws: np.ndarray, sets: int) -> list[float]:
    if sets < LEAST_SETS:
        return [math.nan, math.nan]
    return np.quantile(draws, [0.025, 0.975]).round(6).tolist()


def _rank(models: pd.DataFrame, score: str) -> Iterator[dict[str, Any]]:
    """Best first, by r in the direction that each measure is meant to have."""
    truth, resamples = models[score].to_numpy(float), _resamples(models["set"])
    sets = models["set"].nunique()
    values = {name: models[name].to_numpy(float) for name in DIRECTIONS}
    values["forecast"] = models[FORECASTS[score]].to_numpy(float)
    r = {name: float(pearson(x, truth)) for name, x in values.items()}
    draws = {name: pearson(x[resamples], truth[resamples]) for name, x in values.items()}

    def beats(name: str, other: str) -> bool:
        lead = DIRECTIONS[name] * draws[name] - DIRECTIONS[other] * draws[other]
        return _interval(lead, sets)[0] > 0

    ranked = sorted(DIRECTIONS, key=lambda name: np.nan_to_num(-DIRECTIONS[name] * r[name], nan=2))
    for rank, name in enumerate(ranked, 1):
        low, high = _interval(draws[name], sets)
        # Only the forecast is on the score's own scale.
        errors = abs(values[name] - truth) if name == "forecast" else np.full(len(truth), math.nan)
        error_low, error_high = _interval(errors[resamples].mean(axis=1), sets)
        yield {
            "measure": name,
            "rank": math.nan if math.isnan(r[name]) else rank,
            "pearson": round(r[name], 6),
            "low": low,
            "high": high,
            "beats": " ".join(other for other in ranked if beats(name, other)),
            "error": round(errors.mean(), 6),
            "error_low": error_low,
            "error_high": error_high,
        }


def ranking_rows(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The rows of `ranking.csv`. Splits with the same number of classes are taken together."""
    for classes, models in table.groupby(table["classes"].astype(int)):
        for score in FORECASTS:
            for row in _rank(models, score):
                yield {"classes": classes, "models": len(models), "score": score, **row}
