"""One finding in plain words and figures."""

from collections.abc import Sequence

from prebias.auditing.effects import Difference, Rate
from prebias.auditing.findings import AuditFields, Finding
from prebias.auditing.verdicts import sure_size
from prebias.columns.categories import find
from prebias.errors import series
from prebias.grouping import labelled
from prebias.report.words import amount, number, p_value, percent

Gap = Rate | Difference


def main_rate(audit: AuditFields, rates: list[Rate]) -> Rate:
    """The favourable outcome, or that with the widest gap. Of two, it is yes or the rarer."""
    only_others_differ = len(rates) > 2 and any(map(sure_size, rates))
    for rate in rates:
        if rate.outcome == audit.favourable and (sure_size(rate) or not only_others_differ):
            return rate
    if len(rates) == 2:
        if (index := find("yes", [rate.outcome for rate in rates])) is not None:
            return rates[index]
        # The rarer in the first reference, so that all lines show the same one.
        shares = next((each.shares for each in audit.groups if each.is_reference), {})
        return min(rates, key=lambda rate: shares.get(rate.outcome, rate.share))
    return max(rates, key=lambda rate: abs(rate.gap))


def main_of(audit: AuditFields, gaps: Sequence[Gap]) -> Gap:
    """Of a numeric outcome, the gap in the mean, unless only that in a quantile is sure."""
    if rates := [each for each in gaps if isinstance(each, Rate)]:
        return main_rate(audit, rates)
    return gaps[0] if sure_size(gaps[0]) else max(gaps, key=sure_size)


def main_gap(audit: AuditFields, finding: Finding) -> Gap | None:
    """What the verdict is most about; None if no rows could be compared."""
    if not (gaps := finding.judged):
        return None
    return gaps[0] if finding.numbers and not finding.flagged else main_of(audit, gaps)


def name_of(gap: Gap) -> str:
    return gap.measure if isinstance(gap, Difference) else gap.outcome


def like(gap: Gap, gaps: Sequence[Gap]) -> Gap:
    """That of the `gaps` which is in the same outcome or measure."""
    return next(each for each in gaps if name_of(each) == name_of(gap))


def subject(audit: AuditFields, finding: Finding, gap: Gap) -> str:
    """Such as "deny = yes" or "median pay"."""
    if isinstance(gap, Difference):
        return f"{gap.measure} {audit.outcome}"
    column = finding.columns[0] if finding.is_of_all_rows else str(audit.outcome)
    return labelled(column, gap.outcome)


def size(gap: Gap, value: float, sign: str = "") -> str:
    """A number on the gap's scale: points, or the outcome's own units."""
    if isinstance(gap, Difference):
        return amount(value, gap.scale, sign)
    widest = max(abs(gap.gap_low), abs(gap.gap_high))
    return number(100 * value, 1 if widest >= 0.005 else 2 if widest >= 0.0005 else 4, sign)


def unit_of(gap: Gap) -> str:
    return "" if isinstance(gap, Difference) else " points"


def interval_of(gap: Gap) -> str:
    return f"{size(gap, gap.gap_low)} to {size(gap, gap.gap_high)}"


def with_interval(gap: Gap) -> str:
    return f"{size(gap, gap.gap, '+')} ({interval_of(gap)})"


def both_values(gap: Gap) -> list[str]:
    if isinstance(gap, Difference):
        return [amount(each, gap.scale) for each in (gap.value, gap.reference_value)]
    digits = 2 if sure_size(gap) and abs(gap.gap) < 0.005 else 1
    return [percent(each, digits) for each in (gap.share, gap.reference_share)]


def ratio_with_interval(ratio: float | None, low: float | None, high: float | None) -> str:
    if ratio is None and not low:
        return "undefined"
    middle, lower, upper = ("∞" if each is None else number(each) for each in (ratio, low, high))
    return f"{middle} ({lower} to {upper})"


def p_of(finding: Finding) -> str:
    return p_value(finding.log10_p, finding.method)


def level(audit: AuditFields) -> str:
    return f"{100 * (1 - audit.alpha):g}% interval"


def stratum_label(audit: AuditFields, finding: Finding) -> str:
    name, (first, *others) = str(finding.stratum), audit.controls
    return name if others else labelled(first, name)


def alike(audit: AuditFields) -> str:
    if len(audit.controls) > 4:
        return f"among rows alike in the {len(audit.controls)} controls"
    return f"among rows alike in {series(audit.controls)}"


def unmatched(finding: Finding) -> str:
    """How many rows had no one to be compared with."""
    compared, left = finding.rows_compared or 0, finding.rows_unmatched or 0
    if not left:
        return f"All {compared:,} rows had someone to be compared with."
    if not compared:
        return (
            f"None of the {left:,} rows has anyone alike in the other group, to be compared with."
        )
    only = "Only " if left > compared / 10 else ""
    return (
        f"{only}{compared:,} of {compared + left:,} rows can be compared: {left:,} had no one "
        "alike in the other group."
    )


def against_pooled(audit: AuditFields, finding: Finding) -> str:
    """What the controls did to the gap."""
    if (gap := main_gap(audit, finding)) is None:
        return unmatched(finding)
    pooled = like(gap, finding.pooled)
    text = (
        f"Pooled, the gap in {subject(audit, finding, gap)} is {size(pooled, pooled.gap, '+')}"
        f"{unit_of(gap)}; {alike(audit)} it is {with_interval(gap)}."
    )
    if finding.explained:
        text += " The controls explain the pooled gap."
    if finding.reversal:
        text += " The direction reverses: this is Simpson's paradox."
    return f"{text} {unmatched(finding)}"
