"""Made-up tables for each design of audit, and the test that a statistician would use on each.

In every table the group `g` has no effect on the outcome `y` unless `effect` is above 0.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from statsmodels.stats.contingency_tables import StratifiedTable

from prebias.seeds import generator

Random = np.random.Generator


@dataclass(frozen=True)
class Design:
    """`effect` is sized to give the standard test middling power, where a loss would show."""

    table: Callable[[Random, float], pd.DataFrame]
    effect: float
    standard: str
    options: Mapping[str, Any] = field(default_factory=dict)


def _coin(rng: Random, chances: Any, size: int | None = None) -> np.ndarray:
    return (rng.random(size or len(chances)) < chances).astype(int)


def departments(rng: Random, effect: float, *, second: bool = False) -> pd.DataFrame:
    g = _coin(rng, 0.5, 2000)
    a, b = _coin(rng, 0.2 + 0.6 * g), rng.binomial(4 * second, 0.4 + 0.2 * g)
    y = _coin(rng, expit(1.7 * a - 0.85 + 0.3 * a * b + effect * g))
    return pd.DataFrame({"g": g, "a": a, "b": b, "y": y})


def scores(rng: Random, effect: float, *, rows: int, share: float = 0.5) -> pd.DataFrame:
    g = _coin(rng, share, rows)
    score = rng.normal(600 + 40 * g, 60).round()
    known = (score - 640) / 15
    y = _coin(rng, expit(known + effect * g))
    return pd.DataFrame({"g": g, "a": score, "known": known, "y": y})


def curves(rng: Random, effect: float, *, rows: int, base: float = -1.0) -> pd.DataFrame:
    """A U, a wave and a cut-off, an interaction, and a group that is also more spread out."""
    g = _coin(rng, 0.3, rows)
    a, b = rng.normal(0.5 * g, 1 + 0.3 * g), rng.normal(-0.5 * g)
    c = rng.binomial(3, 0.4 + 0.2 * g)
    terms = np.column_stack([a**2, np.sin(2 * b), b > 0.5, a * b, c, a, b])
    y = _coin(rng, expit(base + terms @ [0.5, 1, 1, 0.4, 0.3, 0.2, -0.2] + effect * g))
    known = pd.DataFrame(terms).add_prefix("known")
    return known.assign(g=g, a=a, b=np.exp(b), c=c, y=y)


def panel(rng: Random, effect: float, *, people: int, fixed: bool = False) -> pd.DataFrame:
    """If `fixed`, twelve copies of each person. Otherwise one group has more rows a person."""
    g = _coin(rng, 0.4, people)
    person = np.repeat(np.arange(people), 12 if fixed else 1 + rng.poisson(4 + 6 * g))
    if fixed:
        y = _coin(rng, expit(effect * g))[person]
    else:
        y = _coin(rng, expit(rng.normal(-1 + effect * g))[person])
    return pd.DataFrame({"g": g[person], "person_id": person, "y": y})


def schools(rng: Random, effect: float) -> pd.DataFrame:
    """Each unit holds both groups, and has a gap of its own."""
    unit = np.repeat(np.arange(60), 40)
    g = _coin(rng, 0.4, len(unit))
    y = _coin(rng, expit(rng.normal(size=60)[unit] + (g - 0.5) * rng.normal(effect, 0.7, 60)[unit]))
    return pd.DataFrame({"g": g, "person_id": unit, "y": y})


def survey(rng: Random, effect: float, *, rows: int, uneven: bool = False) -> pd.DataFrame:
    """If `uneven`, one group's rare outcome is sampled three times as often, and weighted back."""
    g = _coin(rng, 0.5, rows)
    if not uneven:
        y = _coin(rng, expit(effect * g))
        return pd.DataFrame({"g": g, "wt": rng.integers(500, 3000, rows), "y": y})
    y = _coin(rng, expit(-2 + effect * g + np.log(3) * g))
    return pd.DataFrame({"g": g, "wt": rng.lognormal(0, 0.6, rows) / (1 + 2 * g * y), "y": y})


def everything(rng: Random, effect: float) -> pd.DataFrame:
    """People with several rows, survey weights, and a control."""
    g = _coin(rng, 0.4, 500)
    person = np.repeat(np.arange(500), 4)
    a, weights = rng.normal(0.6 * g), rng.lognormal(0, 0.4, 500)
    y = _coin(rng, expit(rng.normal(a - 0.5 + effect * g))[person])
    people = pd.DataFrame({"g": g, "a": a, "known": a, "wt": weights})
    return people.iloc[person].assign(person_id=person, y=y)


def pay(rng: Random, effect: float, *, rows: int, share: float, skew: float) -> pd.DataFrame:
    g = _coin(rng, share, rows)
    y = rng.lognormal(-effect * g, skew) if skew else rng.normal(5 - effect * g)
    return pd.DataFrame({"g": g, "y": 10_000 * y})


def pay_by_age(rng: Random, effect: float) -> pd.DataFrame:
    g = _coin(rng, 0.4, 2000)
    age = rng.normal(42 - 5 * g, 10)
    known = -(((age - 50) / 20) ** 2)
    y = 40_000 * (np.exp(known) + rng.lognormal(0, 0.4, 2000) - effect * g)
    return pd.DataFrame({"g": g, "a": age, "known": np.exp(known), "y": y})


def pay_by_grade(rng: Random, effect: float) -> pd.DataFrame:
    """The grade all but fixes pay, so that most grades lie wholly in one quartile."""
    g = _coin(rng, 0.4, 1500)
    grade, age = rng.binomial(4, 0.35 - 0.1 * g), rng.normal(40, 10, 1500).round()
    y = 3000 * (1 + grade) + 10 * age + rng.normal(-effect * g) * 800
    known = {"known_grade": grade, "known_age": age}
    return pd.DataFrame({"g": g, "a": grade, "b": age, **known, "y": y})


def _mantel_haenszel(table: pd.DataFrame) -> float:
    counts = np.zeros((2, 2, 10))
    np.add.at(counts, (table["g"], table["y"], 5 * table["a"] + table["b"]), 1)
    return StratifiedTable(counts[..., counts.sum(axis=(0, 1)) > 1]).test_null_odds().pvalue


def _predictors(table: pd.DataFrame) -> np.ndarray:
    """The group, and the terms through which the controls act, which the audit is not told."""
    return np.column_stack([table["g"], table.filter(like="known"), np.ones(len(table))])


def _logit(table: pd.DataFrame) -> float:
    return sm.Logit(table["y"].to_numpy(), _predictors(table)).fit(disp=False).pvalues[0]


def _sandwich(table: pd.DataFrame) -> float:
    model = sm.WLS(table["y"].to_numpy(), _predictors(table), np.asarray(table.get("wt", 1.0)))
    if "person_id" not in table:
        return model.fit(cov_type="HC1", use_t=True).pvalues[0]
    units = {"groups": table["person_id"].to_numpy()}
    return model.fit(cov_type="cluster", cov_kwds=units, use_t=True).pvalues[0]


def _welch(table: pd.DataFrame) -> float:
    return stats.ttest_ind(*(y for _, y in table.groupby("g")["y"]), equal_var=False).pvalue


def _permutation(table: pd.DataFrame) -> float:
    """Welch's test is not valid for a small group with a skewed outcome. This one is."""
    values, member = table["y"].to_numpy(), table["g"].to_numpy() == 1
    shuffled = generator("permutation").permuted(np.tile(values, (399, 1)), axis=1)
    below = np.count_nonzero(shuffled @ member <= values @ member)
    return 2 * (1 + min(below, 399 - below)) / 400


CMH, LOGIT, WELCH = "Cochran–Mantel–Haenszel", "Logit on the true terms", "Welch's t"
ROBUST, CLUSTERED = "Least squares, robust", "Least squares, clustered"
PERMUTATION = "Permuted means"
STANDARD_TESTS = {
    PERMUTATION: _permutation,
    CMH: _mantel_haenszel,
    LOGIT: _logit,
    WELCH: _welch,
    ROBUST: _sandwich,
    CLUSTERED: _sandwich,
}
_A, _ABC, _WEIGHTED = {"within": ["a"]}, {"within": ["a", "b", "c"]}, {"survey_weight": "wt"}
DESIGNS = {
    "Two departments, 2,000 rows": Design(departments, 0.32, CMH, _A),
    "Two categorical controls": Design(
        partial(departments, second=True), 0.37, CMH, {"within": ["a", "b"]}
    ),
    "A credit score, 20,000 rows": Design(partial(scores, rows=20_000), 0.14, LOGIT, _A),
    "A credit score, a group of 60": Design(partial(scores, rows=1200, share=0.05), 1.3, LOGIT, _A),
    "Three curved controls, 400 rows": Design(partial(curves, rows=400), 0.78, LOGIT, _ABC),
    "Three curved controls, 5,000 rows": Design(partial(curves, rows=5000), 0.21, LOGIT, _ABC),
    "Three curved controls, a rarer outcome": Design(
        partial(curves, rows=5000, base=-5), 0.43, LOGIT, _ABC
    ),
    "200 people copied twelve times": Design(
        partial(panel, people=200, fixed=True), 0.8, CLUSTERED
    ),
    "300 people with unequal rows": Design(partial(panel, people=300), 0.43, CLUSTERED),
    "40 people with unequal rows": Design(partial(panel, people=40), 1.2, CLUSTERED),
    "60 units that hold both groups": Design(schools, 0.35, CLUSTERED, {"unit": "person_id"}),
    "A survey of 200": Design(partial(survey, rows=200), 0.85, ROBUST, _WEIGHTED),
    "A survey whose weights follow the outcome": Design(
        partial(survey, rows=2000, uneven=True), 0.37, ROBUST, _WEIGHTED
    ),
    "People, survey weights and a control": Design(everything, 0.42, CLUSTERED, _A | _WEIGHTED),
    "Normal pay, 400 rows": Design(partial(pay, rows=400, share=0.5, skew=0), 0.27, WELCH),
    "Skewed pay, 2,000 rows": Design(partial(pay, rows=2000, share=0.4, skew=0.7), 0.1, WELCH),
    "Very skewed pay, a group of 30": Design(
        partial(pay, rows=1000, share=0.03, skew=1), 0.6, PERMUTATION
    ),
    "Pay that curves with age": Design(pay_by_age, 0.058, ROBUST, _A),
    "Pay by grade and age": Design(pay_by_grade, 0.145, ROBUST, {"within": ["a", "b"]}),
}
