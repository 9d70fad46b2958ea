"""The made-up loan applications that ship with the package. Run this file to write them again."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

PATH = Path(__file__).parents[1] / "src/prebias/library/loans.csv"
PAY = {"care": 31, "office": 42, "trade": 40, "manager": 72, "farm": 27}  # In thousands.
JOBS_OF_WOMEN, JOBS_OF_MEN = [0.42, 0.38, 0.06, 0.11, 0.03], [0.06, 0.26, 0.45, 0.18, 0.05]


def loans(rows=3000):
    """Decisions follow income, debt and late payments, and also count against women."""
    rng = np.random.default_rng(0)
    is_woman = rng.random(rows) < 0.4
    jobs = (rng.choice(list(PAY), rows, p=shares) for shares in (JOBS_OF_WOMEN, JOBS_OF_MEN))
    job = pd.Series(np.where(is_woman, *jobs))
    age = rng.integers(21, 68, rows)
    income = job.map(PAY) * rng.lognormal((age - 44) / 150, 0.22)
    debt, late = rng.beta(2, 5, rows), rng.poisson(0.6, rows)
    merit = 3.2 + 3 * np.log(income / 40) - 6 * debt - 0.9 * late
    is_approved = rng.random(rows) < expit(merit - 0.6 * is_woman)
    return pd.DataFrame(
        {
            "sex": np.where(is_woman, "female", "male"),
            "age": age,
            "region": rng.choice(["north", "south", "west"], rows),
            "job": job,
            "income": (100 * (10 * income).round()).astype(int),
            "debt_ratio": debt.round(2),
            "late_payments": late,
            "approved": np.where(is_approved, "yes", "no"),
        }
    )


if __name__ == "__main__":
    loans().to_csv(PATH, index=False)
