"""From tests and intervals to verdicts, with one chance of a false flag for the whole audit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prebias.auditing.effects import Difference, Rate
from prebias.auditing.findings import (
    BY_STRATUM,
    CLEAR,
    FLAGGED,
    INCONCLUSIVE,
    SLIGHT,
    TOO_SMALL,
    Finding,
)
from prebias.stats.holm import holm

DEFAULT_GAP = 5.0  # In points, as the user gives it.
WIDE_GAP = 0.2  # While a gap this wide is possible, a group is too small to judge.
_RATIO_FLOOR = 0.001  # A gap below this does not matter, whatever its ratio.
_STRATA_PART = 0.1  # Of alpha. The rest keeps the power of the tests over all strata.


def gap_that_matters(min_gap: float | None) -> float:
    """In points."""
    return min_gap or DEFAULT_GAP


def ratio_that_matters(min_gap: float | None) -> float:
    """Four fifths, turned over. A wider minimum gap widens it in step."""
    return 1 + 0.25 * max(gap_that_matters(min_gap) / DEFAULT_GAP, 1)


def relative(gap: Rate | Difference) -> tuple[float, float, float]:
    """A gap and its interval as shares: of the rows, or of a numeric outcome's size."""
    scale = gap.scale if isinstance(gap, Difference) else 1
    return gap.gap / scale, gap.gap_low / scale, gap.gap_high / scale


def sure_size(gap: Rate | Difference) -> float:
    """The end of the interval that is nearer to no gap, or 0 if it holds that."""
    _, low, high = relative(gap)
    return max(low, -high, 0)


def possible_size(gap: Rate | Difference) -> float:
    return max(map(abs, relative(gap)[1:]))


def widest_gap(finding: Finding) -> float:
    """Among those that are more than noise, if any is."""
    gaps = [each for each in finding.judged if sure_size(each)] or finding.judged
    return max((abs(relative(gap)[0]) for gap in gaps), default=0)


def _ratio_may_matter(rate: Rate, ratio: float) -> bool:
    lower = (rate.ratio_low or 0) < 1 / ratio and rate.gap_low < -_RATIO_FLOOR
    higher = (rate.ratio_high or math.inf) > ratio and rate.gap_high > _RATIO_FLOOR
    return lower or higher


def _mostly_unmatched(finding: Finding) -> bool:
    return (finding.rows_unmatched or 0) > (finding.rows_compared or 0)


def _verdict(finding: Finding, min_gap: float | None, alpha: float) -> str:
    significant = finding.log10_p_adjusted <= math.log10(alpha)
    matters = gap_that_matters(min_gap) / 100
    if significant and (min_gap is None or widest_gap(finding) >= matters - 1e-12):
        return FLAGGED
    if any(each.flagged for each in finding.strata):
        return BY_STRATUM
    main = finding.judged[:1] if finding.numbers else finding.judged  # Of a number, the mean.
    if not main or max(map(possible_size, main)) > max(WIDE_GAP, matters):
        return TOO_SMALL
    if finding.largest_gap_possible > matters or _mostly_unmatched(finding):
        return INCONCLUSIVE
    if significant:
        return SLIGHT
    ratio = ratio_that_matters(min_gap)
    if any(isinstance(each, Rate) and _ratio_may_matter(each, ratio) for each in finding.judged):
        return INCONCLUSIVE
    return CLEAR


def _leaning(gaps: Sequence[Rate | Difference], pooled: Sequence[Rate | Difference]) -> float:
    """Above 0 if the gaps point as the pooled ones do. A numeric outcome goes by its mean."""
    pairs = [(each.gap, other.gap) for each, other in zip(gaps, pooled, strict=True)]
    return sum(a * b for a, b in (pairs[:1] if isinstance(pooled[0], Difference) else pairs))


def _compare_with_pooled(finding: Finding, alpha: float) -> None:
    """Whether the controls explain a pooled gap, or turn it round: Simpson's paradox."""
    level, pooled = math.log10(alpha), finding.pooled
    if not finding.judged or (finding.pooled_log10_p or 0) > level:
        return
    main = 0 if finding.numbers else int(np.argmax([abs(each.gap) for each in pooled]))
    within = finding.judged[main]
    shrunk = max(np.sign(pooled[main].gap) * np.array([within.gap_low, within.gap_high]))
    gone = finding.log10_p > level and shrunk < abs(pooled[main].gap) / 2
    finding.explained = bool(gone and not _mostly_unmatched(finding))

    against = [_leaning(each.judged, pooled) < 0 for each in finding.strata]
    unanimous = all(against) and 2 * 0.5 ** len(against) <= alpha
    flagged = [
        is_against for is_against, s in zip(against, finding.strata, strict=True) if s.flagged
    ]
    beyond_noise = finding.log10_p <= level or unanimous or (bool(flagged) and all(flagged))
    finding.reversal = bool(_leaning(finding.judged, pooled) < 0 and beyond_noise)


@dataclass(frozen=True)
class Family:
    """Tests that share a `part` of alpha by Holm's method."""

    findings: Sequence[Finding]
    part: float


def families(findings: Sequence[Finding]) -> list[Family]:
    """Single strata come first, since a finding's verdict can rest on theirs."""
    if strata := [each for finding in findings for each in finding.strata]:
        return [Family(strata, _STRATA_PART), Family(findings, 1 - _STRATA_PART)]
    return [Family(findings, 1.0)]


def judge(findings: Sequence[Finding], alpha: float, min_gap: float | None = None) -> None:
    """Give each finding, and each of its strata, a verdict."""
    for family in families(findings):
        adjusted = holm([each.log10_p - math.log10(family.part) for each in family.findings])
        for finding, log10_p in zip(family.findings, adjusted.tolist(), strict=True):
            finding.log10_p_adjusted = log10_p
            finding.largest_gap_possible = max(map(possible_size, finding.judged), default=1.0)
            finding.verdict = _verdict(finding, min_gap, alpha)
            finding.flagged = finding.verdict == FLAGGED
    for finding in findings:
        if finding.has_controls:
            _compare_with_pooled(finding, alpha)


def overall_verdict(findings: Sequence[Finding]) -> str:
    """The gravest. An audit is too small to judge only if all of it is."""
    verdicts = {each.verdict for each in findings}
    if verdicts & {FLAGGED, BY_STRATUM}:
        return FLAGGED
    if verdicts & {TOO_SMALL, INCONCLUSIVE}:
        return TOO_SMALL if verdicts == {TOO_SMALL} else INCONCLUSIVE
    return SLIGHT if SLIGHT in verdicts else CLEAR
