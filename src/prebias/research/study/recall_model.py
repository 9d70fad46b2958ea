"""One simple model of minority recall, fitted on one dataset and tried on another.

ln(odds of a miss) = intercept + a · separability + b · ln(majority / minority), where
separability is the log of the centroid distance, or the log-odds of the forecast.
"""

from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.special import expit, logit

_SCALES = {
    "centroid_distance": lambda values: np.log(np.maximum(values, 1e-6)),
    "forecast": lambda values: logit(np.clip(values, 1e-4, 1 - 1e-4)),
}
_LEAST_CELLS = 4


def _cells(table: pd.DataFrame, measure: str) -> tuple[np.ndarray, np.ndarray]:
    """The terms and the mean minority recall of each pair at each split."""
    cells = table.groupby(["pair", "level"])[[measure, "share", "recall_minority"]].mean()
    terms = [np.ones(len(cells)), _SCALES[measure](cells[measure]), -logit(cells["share"])]
    return np.column_stack(terms), cells["recall_minority"].to_numpy()


def fit_recall(terms: np.ndarray, recall: np.ndarray) -> np.ndarray:
    """Least squares on recall itself, since a recall of 1 has no log-odds."""
    return least_squares(lambda b: expit(-terms @ b) - recall, np.array([-3.0, 0, 0])).x


def recall_model_rows(tables: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    for fitted_on, tested_on in permutations(tables, 2):
        for measure in _SCALES:
            terms, recall = _cells(tables[fitted_on], measure)
            if len(terms) < _LEAST_CELLS or np.linalg.matrix_rank(terms) < terms.shape[1]:
                continue
            weights = fit_recall(terms, recall)
            other_terms, other_recall = _cells(tables[tested_on], measure)
            yield {
                "fitted_on": fitted_on,
                "tested_on": tested_on,
                "measure": measure,
                **dict(
                    zip(("intercept", "separability", "imbalance"), weights.round(4), strict=True)
                ),
                "error_fitted": round(abs(expit(-terms @ weights) - recall).mean(), 6),
                "error_tested": round(abs(expit(-other_terms @ weights) - other_recall).mean(), 6),
                "error_of_mean": round(abs(recall.mean() - other_recall).mean(), 6),
            }
