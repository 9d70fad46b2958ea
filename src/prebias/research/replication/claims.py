"""Set every published claim against this run, and judge it if the run is the paper's."""

import csv
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

from prebias.research.replication.verdict import DIFFERS, NOT_JUDGED, allowed, verdict
from prebias.research.study.intervals import Estimate

COLUMNS = (
    *("paper", "claim", "published", "replicated", "low", "high", "verdict", "stated"),
    *("statistic", "subject", "detail", "note", "headline"),
    *("other_low", "other_high", "other_verdict"),
)


class Statistics(Protocol):
    """Has a method for each statistic of one paper, which takes a claim's subject and detail."""

    def covers(self, subject: str, detail: str) -> bool:
        """Whether the run holds what a claim is about."""


def published_claims() -> list[dict[str, str]]:
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def judged(claim: Mapping[str, str], statistics: Statistics, departures: list[str]) -> dict:
    """A row of `claims.csv`. `departures` says how the config differs from the paper's."""
    estimate = Estimate(math.nan)
    if not departures or statistics.covers(claim["subject"], claim["detail"]):
        estimate = getattr(statistics, claim["statistic"])(claim["subject"], claim["detail"])
    values = allowed(claim["kind"], claim["published"])
    result, note, other = verdict(estimate.low, estimate.high, values), claim["remark"], ""
    if departures:
        result = NOT_JUDGED
        note = f"The config differs from the paper's: {'; '.join(departures)}."
    elif result == DIFFERS and not note:
        note = "The reason is not known."
    elif not math.isnan(estimate.other_low):
        other = verdict(estimate.other_low, estimate.other_high, values)
    row = {**claim, **estimate.rounded("replicated"), "published": values.published}
    row |= {"verdict": result, "note": note, "other_verdict": other}
    return {name: row[name] for name in COLUMNS}


def claim_rows(
    statistics: Mapping[str, Statistics], departures: Mapping[str, list[str]]
) -> Iterator[dict[str, Any]]:
    """A row for each claim of the papers that `statistics` holds."""
    for claim in published_claims():
        if (paper := claim["paper"]) in statistics:
            yield judged(claim, statistics[paper], departures[paper])
