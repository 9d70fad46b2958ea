"""An audit in plain words, for the terminal and the page."""

from collections.abc import Iterator

from prebias.auditing.effects import Rate
from prebias.auditing.findings import TOO_SMALL, AuditFields, Finding
from prebias.report import account
from prebias.report.content import Block, Grid, Heading, Text
from prebias.report.words import counted, number, p_value, percent, points, power_of_ten

TERMINAL_ROWS, TERMINAL_DETAILS = 40, 3


def rows(finding: Finding) -> int:
    return sum(finding.counts.values())


def main_rate(finding: Finding) -> Rate:
    """The outcome with the widest gap. Of two, which share one gap, it is the rarer."""
    if len(finding.rates) == 2:
        return min(finding.rates, key=lambda rate: rate.reference_share)
    return max(finding.rates, key=lambda rate: abs(rate.gap))


def gap(finding: Finding, outcome: str) -> float | None:
    """The gap that the verdict is about: within strata, if there are any."""
    if finding.pooled_log10_p is not None:
        return finding.gaps_within[outcome] if finding.gaps_within else None
    return next(rate.gap for rate in finding.rates if rate.outcome == outcome)


def title(finding: Finding) -> str:
    return f"{' & '.join(finding.columns)}: {finding.group} against {finding.reference}"


def headline(audit: AuditFields) -> Text:
    flagged = sum(finding.flagged for finding in audit.findings)
    small = sum(finding.verdict == TOO_SMALL for finding in audit.findings)
    strata = sum(each.flagged for finding in audit.findings for each in finding.strata)
    about = f" of {audit.outcome}" * bool(audit.outcome) + f" within {audit.within}" * bool(
        audit.within
    )
    text = f"Flagged: {flagged:,} of {counted(len(audit.findings), 'comparison')}{about}"
    text += f", and {counted(strata, 'single stratum', 'single strata')}" * bool(strata)
    text += f". Too small to judge: {small:,}" * bool(small)
    return Text(f"{text}.", "lead")


def ranking(audit: AuditFields, findings: list[Finding]) -> Grid:
    table = []
    for finding in findings:
        rate = main_rate(finding)
        table.append(
            [
                finding.group,
                finding.reference,
                f"{rows(finding):,}",
                rate.outcome,
                f"{percent(rate.share)} v {percent(rate.reference_share)}",
                points(gap(finding, rate.outcome), sign="+"),
                p_value(finding.log10_p, finding.method),
                finding.verdict,
            ]
        )
        if len({tuple(each.columns) for each in audit.findings}) > 1 and len(finding.columns) == 1:
            table[-1][0] = f"{finding.columns[0]}: {finding.group}"
    header = [
        "Group",
        "Against",
        "Rows",
        "Outcome",
        "Shares",
        "Gap within" if audit.within else "Gap",
        "p",
        "Verdict",
    ]
    return Grid(header, table, (2, 4, 5, 6), verdict=7)


def _ratio(rate: Rate) -> str:
    if not (rate.share or rate.reference_share):
        return "undefined"
    ratio, low, high = (
        "∞" if r is None else number(r) for r in (rate.ratio, rate.ratio_low, rate.ratio_high)
    )
    return f"{ratio} ({low} to {high})"


def _strata(audit: AuditFields, finding: Finding, most: int) -> Iterator[Block]:
    outcome = main_rate(finding).outcome
    if not finding.strata:
        yield Text(f"No value of {audit.within} holds both groups, so they cannot be compared.")
        return
    yield Text(
        f"Pooled, the gap in {outcome} is {points(main_rate(finding).gap, sign='+')} points; within"
        f" {audit.within} it is {points(gap(finding, outcome), sign='+')} ({finding.verdict})."
        + " The direction reverses: this is Simpson's paradox."
        * finding.reversal
    )
    table = []
    for each in sorted(finding.strata, key=lambda each: not each.flagged)[:most]:
        rate = next(rate for rate in each.rates if rate.outcome == outcome)
        sizes = f"{rows(each):,} v {sum(each.reference_counts.values()):,}"
        shares = f"{percent(rate.share)} v {percent(rate.reference_share)}"
        table.append(
            [str(each.stratum), sizes, shares, p_value(each.log10_p, each.method), each.verdict]
        )
    yield Grid([str(audit.within), "Rows", outcome, "p", "Verdict"], table, (1, 2, 3), verdict=4)
    yield from account.more(len(finding.strata) - most, "strata")


def details(audit: AuditFields, finding: Finding, most: int) -> Iterator[Block]:
    """How large a gap is, and what it would take to be plausible."""
    yield Heading(title(finding), 3)
    rate = main_rate(finding)
    text = (
        f"{'Pooled, ' * bool(finding.strata)}{rate.outcome} makes up {percent(rate.share)} of "
        f"{finding.group} and {percent(rate.reference_share)} of {finding.reference}. In all, the "
        f"distributions differ by {points(finding.total_variation)} points (total variation)."
    )
    if changes := finding.labels_to_change:
        text += (
            f" Changing {changes:,} of the group's {rows(finding):,} labels "
            f"({percent(changes / rows(finding))}) would clear the flag."
        )
    if finding.log10_kappa is not None and finding.log10_boost is not None:
        text += f" The kardis test gives κ = {power_of_ten(finding.log10_kappa, 3)}"
        text += f" and a boost of {power_of_ten(finding.log10_boost, 3)}."
    if finding.kardis_note:
        text += f" By that test, {finding.kardis_note[0].lower()}{finding.kardis_note[1:]}"
    yield Text(text)
    closest = finding.closest_plausible
    yield Grid(
        [
            "Outcome",
            finding.group,
            finding.reference,
            f"Rate ratio ({100 * (1 - audit.alpha):g}% interval)",
        ]
        + ["Closest plausible"] * bool(closest),
        [
            [rate.outcome, percent(rate.share), percent(rate.reference_share), _ratio(rate)]
            + ([percent(closest[rate.outcome])] if closest else [])
            for rate in finding.rates
        ],
        (1, 2, 3, 4),
    )
    if finding.pooled_log10_p is not None:
        yield from _strata(audit, finding, most)


def notable(audit: AuditFields) -> list[Finding]:
    return [each for each in audit.findings if each.flagged or each.pooled_log10_p is not None]


def notes(audit: AuditFields) -> Iterator[Block]:
    yield Heading("How to read this")
    yield Text(
        f"{counted(audit.rows, 'row')} and {counted(audit.tests, 'test')}. The chance of any false"
        f" flag is at most {100 * audit.alpha:g}%. Gaps are in percentage points. A p marked ≤ is a"
        " bound, and one marked ≈ is simulated.",
        "note",
    )
    if any(finding.verdict == TOO_SMALL for finding in audit.findings):
        yield Text(
            "Too small to judge does not mean fair: a gap of 20 points cannot be ruled out.", "note"
        )
    yield Text(audit.caution, "note")


def terminal_blocks(audit: AuditFields) -> Iterator[Block]:
    yield headline(audit)
    yield from account.brief(audit)
    yield ranking(audit, audit.findings[:TERMINAL_ROWS])
    for finding in notable(audit)[:TERMINAL_DETAILS]:
        yield from details(audit, finding, TERMINAL_ROWS)
    if len(audit.findings) > TERMINAL_ROWS or len(notable(audit)) > TERMINAL_DETAILS:
        yield Text("The report gives the other findings in this detail.", "note")
    yield from notes(audit)
