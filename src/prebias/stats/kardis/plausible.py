"""The closest plausible distribution."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import wrightomega

_LOWEST, _HIGHEST = -600.0, 1e15


def closest_plausible(counts: np.ndarray, null: np.ndarray, log_boost: float) -> np.ndarray | None:
    """The q that minimises KL(q‖null) while making the counts e^log_boost times likelier.

    The optimality conditions give qᵢ ∝ pᵢ·exp(W(a·xᵢ/pᵢ)) for one unknown a > 0. Returns None if
    even the observed shares do not make the counts likely enough.
    """
    seen = counts > 0
    observed = counts[seen]
    log_observed = np.log(observed / observed.sum())
    with np.errstate(divide="ignore"):
        log_null = np.log(null)

    def log_shares(log_a: float) -> np.ndarray:
        # Divided by a, since exp(W(z)) = z / W(z): this form cannot overflow.
        logs = log_null - log_a
        logs[seen] = log_observed - np.log(wrightomega(log_a + log_observed - log_null[seen]).real)
        return logs - np.logaddexp.reduce(logs)

    def surplus(log_a: float) -> float:
        return float(observed @ (log_shares(log_a) - log_null)[seen]) - log_boost

    if surplus(_LOWEST) >= 0:
        return null
    high = 1.0
    while surplus(high) < 0:
        high *= 8
        if high > _HIGHEST:
            return None
    return np.exp(log_shares(brentq(surplus, _LOWEST, high, xtol=1e-13, maxiter=500)))
