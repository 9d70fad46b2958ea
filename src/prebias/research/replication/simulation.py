"""How the kardis test behaves when its null is estimated from a reference group."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from prebias.seeds import generator
from prebias.stats.exact import two_sample_test
from prebias.stats.intervals import wilson
from prebias.stats.kardis.statistic import kardis_test

NULL = (0.11, 0.22, 0.67)
SHIFTED = (0.16, 0.25, 0.59)
# (question, the tested group's shares, its rows, reference rows; None is a null known exactly)
SETTINGS = [
    *(("false alarms", NULL, 5000, rows) for rows in (10, 30, 100, 300, 1000, 3000, 10_000, None)),
    *(("power", SHIFTED, rows, 4000) for rows in (30, 100, 200, 300, 500, 1000, 2000)),
]


def simulation_rows(draws: int, seed: int, alpha: float) -> Iterator[dict[str, Any]]:
    """How often each test rejects, on the same draws."""
    for question, shares, rows, reference_rows in SETTINGS:
        rng = generator("simulation", seed, question, rows, reference_rows)
        tested = rng.multinomial(rows, shares, draws)
        nulls = rng.multinomial(reference_rows, NULL, draws) if reference_rows else [NULL] * draws
        tables = list(zip(tested, nulls, strict=True))
        hits = {"kardis": [kardis_test(*t, alpha=alpha, explain=False).rejected for t in tables]}
        if reference_rows:
            hits["two-sample"] = [two_sample_test(*t).log10 <= np.log10(alpha) for t in tables]
        for test, rejected in hits.items():
            low, high = wilson(sum(rejected), draws)
            yield {
                "question": question,
                "test": test,
                "rows": rows,
                "reference_rows": reference_rows,
                "draws": draws,
                "rate": sum(rejected) / draws,
                "low": float(low),
                "high": float(high),
            }
