"""Audit a table for group bias."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from prebias.auditing.columns import Bins
from prebias.auditing.comparisons import (
    check_shares,
    expected_comparison,
    group_comparisons,
    named_references,
)
from prebias.auditing.counting import count_rows
from prebias.auditing.findings import CLEAR, FLAGGED, TOO_SMALL, Audit, Finding
from prebias.auditing.verdicts import judge
from prebias.data.tables import Reading
from prebias.errors import InputError
from prebias.stats.kardis.statistic import check_alpha

MAX_GROUP_COLUMNS = 4


def _listed(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{column}={name}" for column, name in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(each) for each in value]
    return [] if value is None else [str(value)]


def _rank(finding: Finding) -> tuple:
    gap = finding.total_variation
    if finding.gaps_within:
        gap = sum(map(abs, finding.gaps_within.values())) / 2
    verdict = (FLAGGED, CLEAR, TOO_SMALL).index(finding.verdict)
    return verdict, not any(each.flagged for each in finding.strata), -round(gap, 12)


def audit(
    table: Any,
    *,
    outcome: str | None = None,
    group: str | Sequence[str] | None = None,
    reference: Any = None,
    within: str | None = None,
    weight: str | None = None,
    alpha: float = 0.05,
    expected: Mapping[str, float] | None = None,
    where: str | Sequence[str] | None = None,
    bins: Mapping[str, Bins] | None = None,
    merge_twins: bool = False,
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Audit:
    """Find the groups whose outcomes differ from their reference group's.

    `table` is a data frame or a file's path. Each group is compared with the largest (or with
    `reference`) by an exact test, and the chance of any false flag is at most `alpha`. Several
    `group` columns are also crossed. docs/audit.md explains every option and field.

    >>> rows = {"sex": list("FFMM"), "hired": ["y", "n", "y", "n"], "n": [10, 90, 40, 80]}
    >>> result = audit(rows, outcome="hired", group="sex", weight="n")
    >>> [(finding.group, finding.flagged) for finding in result.findings]
    [('F', True)]
    """
    check_alpha(alpha)
    groups, expected = _listed(group), None if expected is None else dict(expected)
    outcome, within, weight = (None if n is None else str(n) for n in (outcome, within, weight))
    tested = [*_listed(outcome), *groups]
    compares = bool(outcome and groups)
    if not (compares or (expected and tested)):
        raise InputError("Name an outcome and a group, or one column and its expected shares.")
    if not compares and (within or reference is not None):
        raise InputError("A reference or strata need both an outcome and a group.")
    if len(groups) > MAX_GROUP_COLUMNS:
        raise InputError(f"The limit is {MAX_GROUP_COLUMNS} group columns, as all are crossed.")
    if expected:
        check_shares(expected)

    counts = count_rows(
        table,
        [*tested, *_listed(within)],
        outcome=outcome,
        weight=weight,
        where=_listed(where),
        bins=bins,
        merge_twins=merge_twins,
        reading=Reading(columns, sheet, encoding, decimal),
    )
    comparisons = [expected_comparison(counts, tested, expected)] if expected else []
    if outcome and groups:
        for name in tested:
            if len(found := counts.columns[name].names) < 2:
                held = f"only {found[0]!r}" if found else "no values"
                raise InputError(f"The audit is undefined: column {name!r} has {held}.")
        references = named_references(counts, groups, _listed(reference))
        comparisons += group_comparisons(counts, outcome, groups, within, references)
    if not comparisons:
        raise InputError("The audit is undefined: fewer than two groups have an outcome.")

    findings = sorted(judge(comparisons, alpha), key=_rank)
    tests = [each for finding in findings for each in (finding, *finding.strata)]
    return Audit(
        outcome=outcome,
        within=within,
        alpha=alpha,
        rows=int(counts.weights.sum()),
        filtered_out=counts.filtered_out,
        missing={name: counts.missing(name) for name in counts.columns},
        tests=len(tests),
        flagged=any(each.flagged for each in tests),
        findings=findings,
        notes=counts.notes,
    )
