"""Holm's control of the family-wise error."""

from collections.abc import Sequence

import numpy as np


def holm(log10_p: Sequence[float] | np.ndarray) -> np.ndarray:
    """Adjusted log10 p: a test is flagged when this is at most log10 alpha."""
    logs = np.asarray(log10_p, float)
    order = np.argsort(logs, kind="stable")
    adjusted = np.empty(len(logs))
    adjusted[order] = np.maximum.accumulate(logs[order] + np.log10(np.arange(len(logs), 0, -1)))
    return np.minimum(adjusted, 0)


def threshold(log10_p: np.ndarray, index: int, alpha: float) -> float:
    """The log10 p above which one test is no longer flagged, if the others stay as they are."""
    others = np.sort(np.delete(log10_p, index))
    levels = np.log10(alpha / np.arange(len(log10_p), 0, -1))
    return float(levels[np.append(others > levels[:-1], True).argmax()])
