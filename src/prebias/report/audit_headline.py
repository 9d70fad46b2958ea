"""The sentences that open an audit: which group, which outcome, how large and how surely."""

import math

from prebias.auditing.effects import Difference
from prebias.auditing.findings import (
    BY_STRATUM,
    FLAGGED,
    INCONCLUSIVE,
    SLIGHT,
    UNDECIDED,
    AuditFields,
    Finding,
)
from prebias.auditing.groups import FAILS
from prebias.auditing.measures import LOW
from prebias.auditing.verdicts import gap_that_matters, possible_size, ratio_that_matters, sure_size
from prebias.errors import series
from prebias.report import audit_words as words
from prebias.report.content import Text


def _plainest(findings: list[Finding]) -> list[Finding]:
    fewest = min(len(each.columns) for each in findings)
    return [each for each in findings if len(each.columns) == fewest]


def _weightiest(findings: list[Finding]) -> Finding:
    """Of the gaps that are surely at least half the widest, the one with the most evidence."""
    findings = _plainest(findings)
    sizes = [max(map(sure_size, each.judged), default=0) for each in findings]
    wide = [each for each, size in zip(findings, sizes, strict=True) if size >= max(sizes) / 2]
    return min(wide, key=lambda each: each.log10_p)


def leading(audit: AuditFields) -> Finding:
    """The finding that the headline is about."""
    for verdicts in ([FLAGGED], [BY_STRATUM], UNDECIDED, [SLIGHT]):
        if found := [each for each in audit.findings if each.verdict in verdicts]:
            return _weightiest(found)
    return _weightiest(audit.findings)


def _gap_sentence(audit: AuditFields, finding: Finding, gap: words.Gap) -> str:
    """The two sides of a gap. With a favourable outcome, the side that is worse off comes first."""
    numeric = isinstance(gap, Difference)
    wanted = audit.favourable is not None and (numeric or words.name_of(gap) == audit.favourable)
    better = -1 if numeric and audit.favourable == LOW else 1
    sign = 1 if gap.gap >= 0 else -1
    labels, values = [finding.label, finding.reference_label], words.both_values(gap)
    if wanted and sign == better and not finding.is_of_all_rows:
        labels, values = labels[::-1], values[::-1]
    subject = words.subject(audit, finding, gap)
    measure = subject if numeric else f"rate of {subject}"
    among = f"{words.alike(audit)}, " if finding.has_controls else ""
    if finding.is_of_all_rows:
        text = f"{subject} makes up {values[0]} of the rows, against an expected {values[1]}"
    elif wanted and finding.flagged:
        text = f"{among}{labels[0]} is disadvantaged: its {measure} is {values[0]}, against "
        text += f"{values[1]} for {labels[1]}"
    else:
        text = f"{among}the {measure} is {values[0]} for {labels[0]}, against {values[1]} for "
        text += labels[1]
    low, high = sorted((sign * gap.gap_low, sign * gap.gap_high))
    p = words.p_of(finding)
    return (
        f"{text}, a gap of {words.size(gap, abs(gap.gap))}{words.unit_of(gap)} "
        f"({words.level(audit)} {words.size(gap, low)} to {words.size(gap, high)}; "
        f"p {p if p[0] in '≈≤' else '= ' + p})."
    )


def _what_matters(audit: AuditFields) -> str:
    gap = gap_that_matters(audit.min_gap)
    return f"{gap:g}%" if audit.is_numeric else f"{gap:g} point{'' if gap == 1 else 's'}"


def _four_fifths(audit: AuditFields, finding: Finding) -> str:
    """The group that fails most surely, or else a side of a flagged gap that may fail."""
    groups = [each for each in audit.groups if each.four_fifths == FAILS]
    groups = [each for each in groups if len(each.columns) == len(groups[0].columns)]
    says = "fails the four-fifths rule"
    if len(groups) > 1:
        says = f"is one of {len(groups):,} groups that fail the four-fifths rule"
    if not groups and finding.flagged:
        sides = finding.label, finding.reference_label
        groups = [g for g in audit.groups if g.label in sides and g.four_fifths == INCONCLUSIVE]
        says = "may fail the four-fifths rule"
    if not groups:
        return ""
    worst = min(groups, key=lambda each: each.impact_ratio_high or 0)
    ratio = worst.impact_ratio, worst.impact_ratio_low, worst.impact_ratio_high
    return (
        f"{'Before controls, ' if audit.controls else ''}{worst.label} {says}, with an impact "
        f"ratio of {words.ratio_with_interval(*ratio)}."
    )


def _strata_sentence(audit: AuditFields, finding: Finding) -> str:
    """The stratum with the surest gap, and one whose gap points the other way, if there is one."""
    flagged = sorted((s for s in finding.strata if s.flagged), key=lambda each: each.log10_p)
    first = words.main_of(audit, flagged[0].judged)
    gaps = {words.stratum_label(audit, each): words.like(first, each.judged) for each in flagged}
    opposite = [n for n, gap in gaps.items() if sure_size(gap) and gap.gap * first.gap < 0]
    places = [
        f"{words.size(gaps[name], gaps[name].gap, '+')}{words.unit_of(first)} where {name}"
        for name in (next(iter(gaps)), *opposite[:1])
    ]
    text = (
        f"gap in {words.subject(audit, finding, first)} between {finding.label} and "
        f"{finding.reference_label} is {series(places)}"
    )
    if opposite:
        return f"the strata pull both ways. The {text}."
    text = (
        f"the {text}, but {words.with_interval(words.like(first, finding.judged))} over all strata."
    )
    if finding.explained:
        pooled = words.like(first, finding.pooled)
        size = words.size(pooled, pooled.gap, "+")
        text += f" The pooled gap of {size} is explained by {series(audit.controls)}."
    return text


def _doubt(audit: AuditFields, finding: Finding) -> str:
    """Why a finding is not decided."""
    if finding.log10_p <= math.log10(audit.alpha) < finding.log10_p_adjusted:
        return f"among {audit.tests:,} tests that may be chance, but it may also be real"
    matters = gap_that_matters(audit.min_gap) / 100
    what = f"a rate {ratio_that_matters(audit.min_gap):g} times another"
    if wide := [each for each in finding.judged if possible_size(each) > matters]:
        what = f"a gap of {_what_matters(audit)}"
        what += f" in the {words.name_of(wide[0])}" if finding.numbers else ""
    return f"{what} is neither shown nor ruled out"


def _second_sentence(audit: AuditFields, finding: Finding, gap: words.Gap) -> str:
    """The one thing that a reader most needs beside the gap."""
    if (finding.rows_unmatched or 0) > (finding.rows_compared or 0) / 10:
        return words.unmatched(finding)
    if finding.reversal:
        return "Pooled, the gap points the other way: this is Simpson's paradox."
    if rule := _four_fifths(audit, finding):
        return rule
    doubt = _doubt(audit, finding) if finding.verdict in UNDECIDED else ""
    if finding.explained:
        pooled = words.like(gap, finding.pooled)
        size = words.size(pooled, abs(pooled.gap)) + words.unit_of(gap)
        caveat = f", but {doubt}" if doubt else ""
        return f"The controls explain the pooled gap of {size}{caveat}."
    if doubt:
        return f"{doubt[0].upper()}{doubt[1:]}."
    if finding.verdict == SLIGHT:
        return f"That is more than chance, but surely less than {_what_matters(audit)}."
    if finding.flagged and audit.min_gap is None and possible_size(gap) < 0.01:
        return "That is sure but slight: set a minimum gap to pass over such gaps."
    flagged, total = sum(each.flagged for each in audit.findings), len(audit.findings)
    return f"In all, {flagged:,} of {total:,} comparisons are flagged." if flagged > 1 else ""


def headline(audit: AuditFields) -> Text:
    finding = leading(audit)
    gap = words.main_gap(audit, finding)
    if gap is None:
        text = f"{finding.label} cannot be compared with {finding.reference_label}. "
        text += words.unmatched(finding)
    elif finding.verdict == BY_STRATUM:
        text = _strata_sentence(audit, finding)
    elif finding.flagged or finding.verdict in (*UNDECIDED, SLIGHT):
        text = f"{_gap_sentence(audit, finding, gap)} {_second_sentence(audit, finding, gap)}"
    else:
        among = f"{words.alike(audit)}, " if audit.controls else ""
        about = audit.outcome or finding.columns[0]
        text = f"{among}a gap of {_what_matters(audit)} in {about} is ruled out for every group."
        text += f" {_second_sentence(audit, finding, gap)}"
    return Text(f"{audit.verdict.capitalize()}: {text}".strip(), "lead")
