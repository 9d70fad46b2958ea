"""The kardis statistic, in logarithms throughout."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlogy

from prebias.errors import InputError, option
from prebias.stats.kardis.counting import centre_of, count_extreme, space_size

LN_10 = math.log(10)
MAX_ROWS = 10**12


@dataclass(frozen=True)
class KardisResult:
    """`extreme_count` is M, or None where only `log10_extreme_count` was computed."""

    log10_kappa: float
    log10_boost: float
    rejected: bool
    closest_plausible: tuple[float, ...] | None
    log10_probability: float
    log10_extreme_count: float
    extreme_count: int | None
    note: str


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"{option('alpha')} must lie between 0 and 1, not {alpha}.")


def _exact(values: Any, what: str) -> list[Fraction]:
    """Non-negative numbers as fractions. 0.1 is 1/10, so that ties in the centre stay ties."""
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a flat list of numbers.") from error
    if not all(0 <= number < math.inf for number in numbers):
        raise InputError(f"{what} must be finite and not negative.")
    if not any(numbers):
        raise InputError(f"{what} must have at least one entry above zero.")
    simple = [Fraction(number).limit_denominator(10**7) for number in numbers]
    return [s if float(s) == n else Fraction(n) for s, n in zip(simple, numbers, strict=True)]


def kardis_test(
    counts: ArrayLike, null: ArrayLike, *, alpha: float = 0.05, explain: bool = True
) -> KardisResult:
    """Test whether `counts` could plausibly come from the distribution `null`.

    κ = (1 + ln|X|) · M · P(x), where X holds every count vector with the same total, and M of
    them lie at least as far from the null's centre as x. The null is rejected when κ ≤ alpha,
    and any plausible distribution must then make x at least s = alpha / κ times likelier.

    Parameters
    ----------
    counts : array-like of int
        How many rows fell in each category.
    null : array-like of float
        A non-negative weight for each category. The weights are taken as exact: to compare two
        groups of rows, use `prebias.audit`.
    alpha : float
        The significance level.
    explain : bool
        Whether to find the closest plausible distribution.

    Returns
    -------
    KardisResult
        `rejected`, the base-10 logarithms of κ and s, and `closest_plausible`.

    Raises
    ------
    InputError
        If the counts or weights are not valid, or are past a limit that the message names.

    References
    ----------
    Yik, Serafini, Lindsey and Montañez (2022), doi:10.1145/3514094.3534169.

    Examples
    --------
    >>> round(kardis_test([14423, 1769], [22732, 9918]).log10_kappa, 2)
    -754.61
    """
    check_alpha(alpha)
    observed, weights = _exact(counts, "counts"), _exact(null, "null")
    if len(observed) != len(weights):
        raise InputError(f"counts has {len(observed)} categories, but null has {len(weights)}.")
    if any(count.denominator != 1 for count in observed):
        raise InputError("counts must be whole numbers.")
    whole = [int(count) for count in observed]
    rows, total = sum(whole), sum(weights)
    if rows > MAX_ROWS:
        raise InputError(f"counts sum to more than the limit of {MAX_ROWS:,}.")
    shares = [weight / total for weight in weights]
    x, p = np.array(whole, float), np.array(shares, float)

    log_probability = float(gammaln(rows + 1) + (xlogy(x, p) - gammaln(x + 1)).sum())
    log_extreme, extreme = count_extreme(whole, centre_of(rows, shares))
    log_kappa = math.log1p(math.log(space_size(rows, len(x)))) + log_extreme + log_probability
    log_boost = math.log(alpha) - log_kappa

    closest, note = None, ""
    if log_boost < 0:
        note = "The null is itself plausible."
    elif math.isinf(log_boost):
        note = (
            "A category with a null share of 0 was observed, so no plausible distribution is at "
            "a finite distance from the null."
        )
    elif explain:
        from prebias.stats.kardis.plausible import (
            closest_plausible,  # SciPy's root finders load slowly.
        )

        if (closest := closest_plausible(x, p, log_boost)) is None:
            note = "No distribution makes these counts likely enough."
    return KardisResult(
        log10_kappa=log_kappa / LN_10,
        log10_boost=log_boost / LN_10,
        rejected=log_boost >= 0,
        closest_plausible=None if closest is None else tuple(closest.tolist()),
        log10_probability=log_probability / LN_10,
        log10_extreme_count=log_extreme / LN_10,
        extreme_count=extreme,
        note=note,
    )
