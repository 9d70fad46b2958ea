"""The second paper's cases: counts from the raw files, and the test of each."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from prebias.auditing.counting import Census
from prebias.auditing.question import Question
from prebias.columns.categories import twin_key
from prebias.columns.units import NO_UNIT
from prebias.errors import InputError
from prebias.reading.options import Reading
from prebias.stats.exact import one_sample_test, two_sample_test
from prebias.stats.kardis.statistic import kardis_test


def _count(case: Mapping[str, Any], files: Sequence[Path], group: str) -> list[int]:
    """One group's rows in each category, over all the files. ">50K." counts as ">50K"."""
    totals = dict.fromkeys(map(twin_key, case["categories"]), 0)
    for path in files:
        where = [f"{case['group']}={group}", *case.get("where", [])]
        question = Question(outcome=case["outcome"], where=where, unit=NO_UNIT)
        reading = Reading(columns=case.get("columns", ()), types={case["outcome"]: "code"})
        counts = Census(path, question, reading).counts
        (codes,), rows = counts.tally([case["outcome"]])
        for code, count in zip(codes, rows.tolist(), strict=True):
            if (name := twin_key(counts.names[case["outcome"]][code])) in totals:
                totals[name] += count
    if not any(totals.values()):
        raise InputError(f"No row of {group!r} has an outcome among {case['categories']}.")
    return list(totals.values())


def run_case(
    name: str, case: Mapping[str, Any], files: Sequence[Path], alpha: float
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A case's row of `kardis.csv`, and its rows of `distributions.csv`."""
    if "counts" in case:
        counts, reference = case["counts"], case.get("reference_counts")
    else:
        counts = _count(case, files, case["tested"])
        reference = _count(case, files, case["reference"]) if "reference" in case else None
    weights = reference or case["weights"]
    result = kardis_test(counts, weights, alpha=alpha)
    null = np.divide(weights, sum(weights))
    p = two_sample_test(counts, reference) if reference else one_sample_test(counts, null)
    summary = {
        "case": name,
        "title": case.get("title", name),
        "rows": sum(counts),
        "reference_rows": sum(reference) if reference else None,
        "extreme_count": result.extreme_count,
        "log10_kappa": result.log10_kappa,
        "log10_boost": result.log10_boost,
        "rejected": result.rejected,
        "exact_log10_p": p.log10,
        "exact_method": p.method,
        "exact_rejected": bool(p.log10 <= np.log10(alpha)),
    }
    return summary, [
        {
            "case": name,
            "category": category,
            "count": counts[index],
            "null_weight": weights[index],
            "null_share": float(null[index]),
            "closest_plausible": result.closest_plausible and result.closest_plausible[index],
            "observed_share": counts[index] / sum(counts),
        }
        for index, category in enumerate(case["categories"])
    ]
