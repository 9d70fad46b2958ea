"""From comparisons to findings: tests, effects and family-wise verdicts."""

import math
from collections.abc import Sequence

import numpy as np

from prebias.auditing.comparisons import Comparison, check_size
from prebias.auditing.effects import adjusted_gaps, rates, shares_of
from prebias.auditing.findings import FLAGGED, TOO_SMALL, Finding
from prebias.auditing.relabel import labels_to_change
from prebias.errors import InputError
from prebias.stats import holm
from prebias.stats.exact import PValue, one_sample_test, two_sample_test
from prebias.stats.kardis.statistic import kardis_test
from prebias.stats.stratified import stratified_test

# A group that is not flagged is too small to judge while a gap this wide cannot be ruled out.
WIDE_GAP = 0.2


def _test(comparison: Comparison, draws: int | None, counts: np.ndarray) -> PValue:
    """The comparison's test, on these counts of the group in the shared strata."""
    reference = comparison.reference_counts[comparison.shared]
    if comparison.known:
        return one_sample_test(counts[0], reference[0], draws)
    return stratified_test(counts, reference, draws)


def _finding(comparison: Comparison, alpha: float, draws: int) -> Finding:
    outcomes = comparison.outcomes
    counts, reference = comparison.counts.sum(axis=0), comparison.reference_counts.sum(axis=0)
    effects = rates(outcomes, counts, reference, alpha, known=comparison.known)
    p = _test(comparison, draws, comparison.counts[comparison.shared])
    finding = Finding(
        columns=comparison.columns,
        group=comparison.group,
        reference=comparison.reference,
        stratum=comparison.stratum,
        counts=dict(zip(outcomes, counts.tolist(), strict=True)),
        reference_counts=dict(zip(outcomes, reference.tolist(), strict=True)),
        total_variation=sum(abs(rate.gap) for rate in effects) / 2,
        rates=effects,
        log10_p=p.log10,
        method=p.method,
        largest_gap_possible=max(max(-rate.gap_low, rate.gap_high) for rate in effects),
    )
    if comparison.strata:
        finding.pooled_log10_p = two_sample_test(counts, reference, draws).log10
        finding.largest_gap_possible = 1.0
        if comparison.shared.any():
            _add_gaps_within(finding, comparison, alpha)
    return finding


def _add_gaps_within(finding: Finding, comparison: Comparison, alpha: float) -> None:
    counts = comparison.counts[comparison.shared]
    reference = comparison.reference_counts[comparison.shared]
    gaps, margins = adjusted_gaps(counts, reference, alpha)
    finding.gaps_within = dict(zip(comparison.outcomes, gaps.tolist(), strict=True))
    finding.largest_gap_possible = min(1.0, float((abs(gaps) + margins).max()))
    # Two gaps near zero often differ in sign by chance, so one of them must be more than noise.
    pooled = np.array([rate.gap for rate in finding.rates])
    unanimous = len(counts) > 1 and np.all((shares_of(counts) - shares_of(reference)) @ pooled < 0)
    clear = min(finding.log10_p, finding.pooled_log10_p or 0) <= math.log10(alpha)
    finding.reversal = bool(gaps @ pooled < -1e-12 and (clear or unanimous))


def _explain(
    finding: Finding, comparison: Comparison, alpha: float, draws: int, threshold: float
) -> None:
    """What it would take for a flagged group to be plausible."""
    shared = comparison.shared
    finding.labels_to_change = labels_to_change(
        comparison.counts[shared],
        comparison.reference_counts[shared],
        cleared=lambda counts: _test(comparison, draws, counts).log10 > threshold,
        guess=lambda counts: _test(comparison, None, counts).log10 > threshold,
    )
    counts, reference = comparison.counts.sum(axis=0), comparison.reference_counts.sum(axis=0)
    try:
        kardis = kardis_test(counts, reference, alpha=alpha)
    except InputError as error:
        finding.kardis_note = str(error)
        return
    finding.log10_kappa, finding.log10_boost = kardis.log10_kappa, kardis.log10_boost
    finding.kardis_note = kardis.note
    if kardis.closest_plausible:
        shares = kardis.closest_plausible
        finding.closest_plausible = dict(zip(comparison.outcomes, shares, strict=True))


def judge(
    comparisons: Sequence[Comparison], alpha: float, *, explain: bool = True
) -> list[Finding]:
    """A finding for each comparison. They and all their strata are one family of tests."""
    nested = [[each, *each.by_stratum()] for each in comparisons]
    tests = [each for group in nested for each in group]
    check_size(len(tests))
    draws = holm.draws_for(len(tests), alpha)
    grouped = [[_finding(each, alpha, draws) for each in group] for group in nested]
    findings = [finding for group in grouped for finding in group]
    logs = np.array([finding.log10_p for finding in findings])
    for index, adjusted in enumerate(holm.holm(logs.tolist())):
        finding = findings[index]
        finding.log10_p_adjusted = float(adjusted)
        finding.flagged = bool(adjusted <= math.log10(alpha))
        if finding.flagged:
            finding.verdict = FLAGGED
            if explain:
                _explain(finding, tests[index], alpha, draws, holm.threshold(logs, index, alpha))
        elif finding.largest_gap_possible > WIDE_GAP:
            finding.verdict = TOO_SMALL
    for overall, *strata in grouped:
        overall.strata = strata
    return [group[0] for group in grouped]
