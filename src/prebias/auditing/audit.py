"""Audit a table for group bias."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from prebias.auditing.comparisons import (
    check_shares,
    expected_comparison,
    group_comparisons,
    named_references,
)
from prebias.auditing.counting import Census
from prebias.auditing.findings import CLEAR, FLAGGED, TOO_SMALL, AuditFields, Finding
from prebias.auditing.grouping import Bins
from prebias.auditing.missing import uneven_missing
from prebias.auditing.verdicts import judge
from prebias.errors import InputError, option
from prebias.reading.options import Reading
from prebias.stats.kardis.statistic import check_alpha

MAX_GROUP_COLUMNS = 4


@dataclass(frozen=True)
class Question:
    """What to audit. `prebias.audit` describes each field."""

    outcome: str | None
    groups: Sequence[str]
    references: Sequence[str]
    within: str | None
    weight: str | None
    alpha: float
    expected: Mapping[str, float]
    where: Sequence[str]
    bins: Mapping[str, Bins]
    merge_twins: bool

    def __post_init__(self) -> None:
        check_alpha(self.alpha)
        both = f"{option('outcome')} and {option('group')}"
        compares = self.outcome and self.groups
        if not (compares or (self.expected and (self.outcome or self.groups))):
            raise InputError(f"Give both {both}, or one of them with {option('expected')}.")
        if not compares and (self.within or self.references):
            raise InputError(f"{option('reference')} and {option('within')} need both {both}.")
        if len(self.groups) > MAX_GROUP_COLUMNS:
            raise InputError(f"The limit is {MAX_GROUP_COLUMNS} group columns, as all are crossed.")
        if self.expected:
            check_shares(self.expected)


def _rank(finding: Finding) -> tuple:
    gap = finding.total_variation
    if finding.gaps_within:
        gap = sum(map(abs, finding.gaps_within.values())) / 2
    verdict = (FLAGGED, CLEAR, TOO_SMALL).index(finding.verdict)
    return verdict, not any(each.flagged for each in finding.strata), -round(gap, 12)


def run_audit(table: Any, question: Question, reading: Reading) -> AuditFields:
    outcome, groups, within = question.outcome, question.groups, question.within
    tested = [outcome, *groups] if outcome else list(groups)
    strata = [within] if within else []
    census = Census(
        table,
        tested + strata,
        reading,
        outcome=outcome,
        weight=question.weight,
        where=question.where,
        bins=question.bins,
        merge_twins=question.merge_twins,
    )
    counts, ledger = census.counts, census.ledger
    comparisons, tallies, warnings = [], [], []
    if question.expected:
        comparisons.append(expected_comparison(counts, tested, question.expected))
        tallies.append(comparisons[0].columns)
    if outcome and groups:
        for name in tested:
            if len(found := counts.names[name]) < 2:
                held = f"only {found[0]!r}" if found else "no values"
                raise InputError(f"The audit is undefined: column {name!r} has {held}.")
        references = named_references(counts, groups, question.references)
        comparisons += group_comparisons(counts, outcome, groups, within, references)
        tallies += [[outcome, group, *strata] for group in groups]
        warnings = list(uneven_missing(counts, outcome, groups, question.alpha))
    if not comparisons:
        raise InputError("The audit is undefined: fewer than two groups have an outcome.")
    census.account_for_missing(tallies)
    ledger.add(*warnings)

    findings = sorted(judge(comparisons, question.alpha), key=_rank)
    tests = [each for finding in findings for each in (finding, *finding.strata)]
    result = AuditFields(
        outcome=outcome,
        within=within,
        alpha=question.alpha,
        rows=ledger.rows,
        filtered_out=census.filtered_out,
        missing={name: counts.missing(name) for name in counts.names},
        tests=len(tests),
        flagged=any(each.flagged for each in tests),
        findings=findings,
    )
    ledger.account(result)
    return result
