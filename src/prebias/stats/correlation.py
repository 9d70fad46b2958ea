"""Pearson's r, for many samples at once."""

import math

import numpy as np


def pearson(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Along the last axis. NaN with fewer than three points, or if either side does not vary."""
    varies = (np.ptp(x, axis=-1) > 1e-12) & (np.ptp(y, axis=-1) > 1e-12) & (x.shape[-1] >= 3)
    x, y = (each - each.mean(axis=-1, keepdims=True) for each in (x, y))
    lengths = np.linalg.norm(x, axis=-1) * np.linalg.norm(y, axis=-1)
    return np.clip((x * y).sum(axis=-1) / np.where(varies, lengths, math.nan), -1, 1)
