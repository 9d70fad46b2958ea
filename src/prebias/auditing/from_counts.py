"""Findings from tables of counts, by exact tests. The rows must be independent and unweighted."""

import numpy as np

from prebias.auditing import effects
from prebias.auditing.comparisons import Comparison, Partition
from prebias.auditing.findings import Finding
from prebias.auditing.groups import Estimates
from prebias.stats.exact import DRAWS, PValue, one_sample_test, two_sample_test
from prebias.stats.stratified import stratified_test


def exact_test(comparison: Comparison, counts: np.ndarray, draws: int | None = DRAWS) -> PValue:
    """The comparison's test, on these counts of the group in the shared strata."""
    reference = comparison.reference_counts[comparison.shared]
    if comparison.known:
        return one_sample_test(counts[0], reference[0], draws)
    return stratified_test(counts, reference, draws)


def count_finding(comparison: Comparison, alpha: float) -> Finding:
    counts, reference = comparison.counts.sum(axis=0), comparison.reference_counts.sum(axis=0)
    if comparison.known:
        (ours,), theirs = effects.count_limits([counts], alpha), effects.known_limits(reference)
        p = one_sample_test(counts, reference)
    else:
        ours, theirs = effects.count_limits([counts, reference], alpha)
        p = two_sample_test(counts, reference)
    rates = effects.rates(comparison.outcomes, ours, theirs)
    finding = Finding.of(comparison, rates, p)
    if comparison.strata:
        _add_strata(finding, comparison, alpha)
    return finding


def _add_strata(finding: Finding, comparison: Comparison, alpha: float) -> None:
    tables = comparison.counts[comparison.shared], comparison.reference_counts[comparison.shared]
    rates = []
    if comparison.shared.any():
        weights = effects.stratum_weights(*tables)
        limits = (effects.stratified_limits(each, weights, alpha) for each in tables)
        rates = effects.rates(comparison.outcomes, *limits)
    finding.adjust(rates, stratified_test(*tables), int(np.sum(tables)))
    finding.strata = [count_finding(each, alpha) for each in comparison.by_stratum()]


def count_estimates(partition: Partition) -> Estimates:
    counts = partition.tables.sum(axis=1)
    rows = np.broadcast_to(counts.sum(axis=1, keepdims=True), counts.shape)
    return Estimates(effects.shares_of(counts), rows, rows[:, 0])
