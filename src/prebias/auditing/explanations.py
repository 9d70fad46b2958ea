"""What it would take for a flagged group to be plausible. It decides nothing."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from prebias.auditing.comparisons import Comparison
from prebias.auditing.findings import Explanation, Finding
from prebias.auditing.from_counts import exact_test
from prebias.auditing.relabel import labels_to_change
from prebias.auditing.verdicts import families
from prebias.errors import InputError
from prebias.stats import holm
from prebias.stats.kardis.statistic import kardis_test


def _explain(
    comparison: Comparison, *, alpha: float, level: float, logs: np.ndarray, index: int | None
) -> Explanation:
    """If an exact test raised the flag, `index` is its place in a family with these log10 p."""
    found = Explanation()
    if index is not None:
        threshold = holm.threshold(logs, index, level)
        found.labels_to_change = labels_to_change(
            comparison.counts[comparison.shared],
            comparison.reference_counts[comparison.shared],
            cleared=lambda counts: exact_test(comparison, counts).log10 > threshold,
            guess=lambda counts: exact_test(comparison, counts, None).log10 > threshold,
        )
    counts, reference = comparison.counts.sum(axis=0), comparison.reference_counts.sum(axis=0)
    try:
        kardis = kardis_test(counts, reference, alpha=alpha)
    except InputError as error:
        found.kardis_note = str(error)
        return found
    found.log10_kappa, found.log10_boost = kardis.log10_kappa, kardis.log10_boost
    found.kardis_note = kardis.note
    if shares := kardis.closest_plausible:
        found.closest_plausible = dict(zip(comparison.outcomes, shares, strict=True))
    return found


def explain_when_asked(findings: Sequence[Finding], alpha: float) -> None:
    for family in families(findings):
        logs = np.array([each.log10_p for each in family.findings])
        explain = partial(_explain, alpha=alpha, level=alpha * family.part, logs=logs)
        for index, finding in enumerate(family.findings):
            if finding.flagged:
                exact = finding.method != "approximate"
                finding.explain_with(partial(explain, index=index if exact else None))
