"""Intervals for shares."""

from statistics import NormalDist
from typing import Any

import numpy as np


def wilson(hits: Any, rows: Any, alpha: float = 0.05) -> tuple[Any, Any]:
    """Wilson's score interval for a share."""
    z = NormalDist().inv_cdf(1 - alpha / 2)
    half = z * np.sqrt(hits * (1 - hits / rows) + z * z / 4)
    low, high = ((hits + z * z / 2 + sign * half) / (rows + z * z) for sign in (-1, 1))
    return np.where(hits == 0, 0.0, low), np.where(hits == rows, 1.0, high)
