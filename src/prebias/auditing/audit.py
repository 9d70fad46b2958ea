"""Audit a table for group bias."""

from typing import Any

from prebias.auditing import verdicts
from prebias.auditing.comparisons import check_size, expected_comparison, partitions
from prebias.auditing.counting import Census
from prebias.auditing.explanations import explain_when_asked
from prebias.auditing.findings import FLAGGED, TOO_SMALL, AuditFields, Finding, Group
from prebias.auditing.from_counts import count_estimates, count_finding
from prebias.auditing.from_rows import RowTests, expected_finding
from prebias.auditing.groups import groups_of
from prebias.auditing.measures import HIGH, LOW
from prebias.auditing.missing import uneven_missing
from prebias.auditing.question import Question
from prebias.auditing.record import Record
from prebias.errors import InputError, option
from prebias.grouping import Grouping, find_favourable
from prebias.reading.options import Reading


def _favourable(outcome: Grouping, value: str | None) -> tuple[str | None, int | None]:
    """Its name as the table spells it, and its position among the measures."""
    if value is None:
        return None, None
    names, column = outcome.categories.names, outcome.column.name
    if outcome.is_quantity:
        if value.lower() not in (HIGH, LOW):
            choices = " or ".join(option("favourable", each) for each in (HIGH, LOW))
            raise InputError(f"{column!r} is compared as a number, so give {choices}.")
        return value.lower(), -1
    index = find_favourable(value, names, column)
    return names[index], index


def _compare_groups(
    census: Census, outcome: str, question: Question
) -> tuple[list[Finding], list[Group], str | None]:
    """Exact tests wherever counts in strata say all that there is to say."""
    found, alpha = partitions(census.counts, outcome, question), question.alpha
    strata = sum(len(each.names) for each in census.controls.shown())
    check_size(sum(each.count_tests(strata) for each in found))
    favourable, place = _favourable(census.groupings[outcome], question.favourable)
    stratified = census.controls.strata or not question.within
    exact = census.is_plain and stratified and not census.groupings[outcome].is_quantity
    row_tests = None if exact or not found else RowTests(census, outcome, favourable, alpha)
    findings: list[Finding] = []
    groups: list[Group] = []
    for partition in found:
        if row_tests:
            compared, estimates = row_tests.run(partition)
        else:
            compared = [count_finding(each, alpha) for _, each in partition.comparisons()]
            estimates = count_estimates(partition)
        findings += compared
        groups += groups_of(partition, estimates, place, alpha)
    return findings, groups, favourable


def _rank(finding: Finding) -> tuple:
    gap = verdicts.widest_gap(finding)
    if not finding.numbers:
        gap = sum(abs(rate.gap) for rate in finding.judged or finding.rates) / 2
    in_strata = any(each.flagged for each in finding.strata)
    return not finding.flagged, finding.verdict == TOO_SMALL, not in_strata, -round(gap, 12)


def run_audit(table: Any, question: Question, reading: Reading, record: Record) -> AuditFields:
    question.check()
    census = Census(table, question, reading)
    outcome, alpha, ledger = question.outcome, question.alpha, census.ledger
    findings: list[Finding] = []
    groups: list[Group] = []
    tallies, warnings, favourable = [], [], None
    if question.expected:
        comparison = expected_comparison(census.counts, question.tested, question.expected)
        if census.is_plain:
            findings.append(count_finding(comparison, alpha))
        else:
            findings.append(expected_finding(census, comparison, alpha))
        tallies.append(comparison.columns)
    if outcome and question.group:
        compared, groups, favourable = _compare_groups(census, outcome, question)
        findings += compared
        tallies += [[outcome, group, *question.within] for group in question.group]
        warnings = list(uneven_missing(census.counts, outcome, question.group, alpha))
    if not findings:
        raise InputError("The audit is undefined: fewer than two groups have an outcome.")
    census.account_for_missing(tallies)
    ledger.add(*warnings)

    verdicts.judge(findings, alpha, question.min_gap)
    if census.is_plain:
        explain_when_asked(findings, alpha)
    verdict = verdicts.overall_verdict(findings)
    result = AuditFields(
        outcome=outcome,
        favourable=favourable,
        within=" & ".join(question.within) or None,
        controls=list(question.within),
        unit=census.unit,
        units=census.count_units(),
        survey_weight=question.survey_weight,
        alpha=alpha,
        min_gap=question.min_gap,
        rows=ledger.rows,
        filtered_out=census.filtered_out,
        missing=census.missing,
        tests=sum(1 + len(each.strata) for each in findings),
        flagged=verdict == FLAGGED,
        verdict=verdict,
        groups=groups,
        findings=sorted(findings, key=_rank),
        record=record,
    )
    ledger.account(result)
    return result
