"""The chance of counts that score at most a ceiling, by simulation.

Plain draws would need millions of tables to measure a small p. So tables are then drawn from a
wider law, under which extreme ones are common, and each is weighted back to the null.
"""

import math

import numpy as np
from scipy.special import gammaln

from prebias.stats.nulls import Null

_HITS = 100  # A simulation stops at this many extreme tables' worth: p is then within about 10%.
_WIDE_DRAWS, _FEWEST_WIDE_HITS = 20_000, 20


def _wide_draws(
    null: Null, spread: float, rng: np.random.Generator, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Dirichlet-multinomial tables with `spread` times a multinomial's variance.

    Returns each and the logarithm of its chance, without those that the null cannot give.
    """
    rows, prior = null.rows, null.shares * (null.rows - spread) / (spread - 1)
    tables = rng.multinomial(rows, rng.dirichlet(prior, size))
    tables = tables[(tables <= null.caps).all(axis=1)]
    constant = gammaln(rows + 1) + gammaln(prior.sum()) - gammaln(rows + prior.sum())
    terms = gammaln(tables + prior) - gammaln(tables + 1) - gammaln(prior)
    return tables, constant + terms.sum(axis=1)


def _weighted_hits(
    null: Null, ceiling: float, spread: float, rng: np.random.Generator, size: int
) -> np.ndarray:
    """The weight of each extreme table among `size` draws."""
    if spread == 1:
        return np.ones(np.count_nonzero(null.score(null.draw(rng, size)) <= ceiling))
    tables, log_chances = _wide_draws(null, spread, rng, size)
    scores = null.score(tables)
    return np.exp(scores - null.log_total - log_chances)[scores <= ceiling]


def _simulate(
    null: Null, ceiling: float, spread: float, draws: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The estimate of p, and how many plain extreme tables it is worth."""
    total = squares = hits = 0.0
    done, size = 0, 2 * _HITS if spread == 1 else 5 * _HITS
    while done < draws and hits < _HITS:
        weights = _weighted_hits(null, ceiling, spread, rng, size)
        total, squares, done = total + weights.sum(), squares + weights @ weights, done + size
        hits = total * total / squares if squares else 0.0
        size = min(math.ceil(done * (1.3 * _HITS / (hits + 1) - 1)), 2**13)
    if spread == 1:  # The observed table counts too, so p is never 0.
        total, done = total + 1, done + 1
    return total / done, hits


def simulated_p(
    null: Null, ceiling: float, deviance: float, draws: int, rng: np.random.Generator
) -> float:
    """Plain draws decide where wide ones fail, as they can with many nearly empty categories."""
    # Under the null the deviance is near its degrees of freedom. Widen until it is typical.
    widening = deviance / (len(null.caps) - 1)
    if draws and widening > 1.5 and null.rows > 2:
        spread = float(np.clip(widening * null.spread, 1.05, null.rows / 2))
        p, hits = _simulate(null, ceiling, spread, _WIDE_DRAWS, rng)
        if hits >= _FEWEST_WIDE_HITS:
            return p
    return _simulate(null, ceiling, 1.0, draws, rng)[0]
