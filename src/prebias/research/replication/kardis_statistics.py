"""Our value for each claim of the second paper. `published.csv` names these functions."""

import math
import time

import numpy as np
import pandas as pd
from scipy.special import rel_entr, xlogy

from prebias.research.study.intervals import Estimate
from prebias.seeds import generator
from prebias.stats.kardis.statistic import LN_10, kardis_test

_MINUTE = 60


class KardisStatistics:
    """Each method takes a claim's subject and detail.

    Arithmetic on a whole published dataset has no sampling error, so most values are exact.
    """

    def __init__(
        self, cases: pd.DataFrame, distributions: pd.DataFrame, simulation: pd.DataFrame
    ) -> None:
        self.cases = {row["case"]: row for row in cases.to_dict("records")}
        self.shares = {
            case: distributions[distributions["case"] == case].set_index("category")
            for case in self.cases
        }
        self.simulation = simulation

    def covers(self, case: str, category: str) -> bool:
        if not case:
            return True
        return case in self.cases and (not category or category in self.shares[case].index)

    def log10_kappa(self, case: str, _: str) -> Estimate:
        return Estimate.exact(self.cases[case]["log10_kappa"])

    def log10_boost(self, case: str, _: str) -> Estimate:
        return Estimate.exact(self.cases[case]["log10_boost"])

    def rows(self, case: str, _: str) -> Estimate:
        return Estimate.exact(self.cases[case]["rows"] + self.cases[case]["reference_rows"])

    def null_share(self, case: str, category: str) -> Estimate:
        return Estimate.exact(self.shares[case]["null_share"][category])

    def closest_plausible(self, case: str, category: str) -> Estimate:
        return Estimate.exact(self.shares[case]["closest_plausible"][category])

    def raised_share(self, case: str, category: str) -> Estimate:
        shares = self.shares[case].loc[category]
        return Estimate.exact(100 * (shares["closest_plausible"] - shares["null_share"]))

    def _worst_false_alarms(self, *, estimated: bool) -> Estimate:
        table = self.simulation
        table = table[(table["question"] == "false alarms") & (table["test"] == "kardis")]
        table = table[table["reference_rows"].notna() == estimated]
        return Estimate(*table.loc[table["rate"].idxmax(), ["rate", "low", "high"]])

    def level(self, *_: str) -> Estimate:
        return self._worst_false_alarms(estimated=False)

    def estimated_level(self, *_: str) -> Estimate:
        return self._worst_false_alarms(estimated=True)

    def nearer_rejected(self, case: str, _: str) -> Estimate:
        x, p, q = self.shares[case][["count", "null_share", "closest_plausible"]].to_numpy(float).T
        drawn = generator("nearer", case).dirichlet(np.ones(len(x)), 100_000)
        nearer = drawn[rel_entr(drawn, p).sum(axis=1) < rel_entr(q, p).sum()]
        if not len(nearer):
            return Estimate(math.nan)
        boosts = (xlogy(x, nearer) - xlogy(x, p)).sum(axis=1) / LN_10
        return Estimate.exact(np.mean(boosts < self.cases[case]["log10_boost"]))

    def fast_enough(self, *_: str) -> Estimate:
        done = []
        for shares in self.shares.values():
            start = time.process_time()
            kardis_test(shares["count"], shares["null_weight"])
            done.append(time.process_time() - start < _MINUTE)
        return Estimate.exact(sum(done) / len(done))
