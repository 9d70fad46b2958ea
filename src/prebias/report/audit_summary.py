"""An audit's tables, and the screenful of them that the command prints."""

from collections.abc import Iterator, Sequence

from prebias.auditing.findings import UNDECIDED, AuditFields, Finding, Group
from prebias.auditing.measures import MEAN
from prebias.grouping import labelled
from prebias.report import account
from prebias.report import audit_words as words
from prebias.report.audit_headline import headline, leading
from prebias.report.content import REFERENCE, Block, Grid, Text
from prebias.report.words import amount, counted, number, percent

_TERMINAL_ROWS, _TERMINAL_STRATA, _TERMINAL_ENTRIES = 20, 6, 6
_SHOWN_OUTCOMES = 5

Line = tuple[Group, Finding | None]  # The reference has no finding.


def lines_of(audit: AuditFields, most: int | None = None) -> list[Line]:
    """Single columns before intersections. In each, the reference and then the ranked findings.

    Where not all fit, every single column keeps its reference and its first findings.
    """
    ranks = {(*each.columns, each.label): index for index, each in enumerate(audit.findings)}
    parts: dict[tuple, list[tuple[int, Group]]] = {}
    for group in audit.groups:
        rank = -1 if group.is_reference else ranks[(*group.columns, group.label)]
        parts.setdefault(tuple(group.columns), []).append((rank, group))
    ordered = [
        (len(columns), place, (group, None if rank < 0 else audit.findings[rank]))
        for columns, part in parts.items()
        for place, (rank, group) in enumerate(sorted(part, key=lambda each: each[0]))
    ]
    kept = sorted(range(len(ordered)), key=lambda index: ordered[index][:2])[:most]
    return [ordered[index][2] for index in sorted(kept)]


def main_outcome(audit: AuditFields) -> str:
    return words.main_rate(audit, leading_comparison(audit).rates).outcome


def leading_comparison(audit: AuditFields) -> Finding:
    """The headline's finding, unless that is against expected shares."""
    found = [leading(audit), *audit.findings]
    return next(each for each in found if not each.is_of_all_rows)


def _own_columns(audit: AuditFields, groups: list[Group], *, full: bool) -> dict[str, list[str]]:
    """The groups' shares, or their means and quantiles, by heading."""
    if audit.is_numeric:
        scale = max(abs(each.numbers[MEAN]) for each in groups)
        return {
            name.removesuffix(" percentile").capitalize(): [
                amount(each.numbers[name], scale) for each in groups
            ]
            for name in groups[0].numbers
        }
    outcomes = list(groups[0].shares)
    several = 2 < len(outcomes) <= _SHOWN_OUTCOMES and not audit.favourable
    if len(outcomes) > 2 * _SHOWN_OUTCOMES or not (full or several):
        outcomes = [audit.favourable or main_outcome(audit)]
    heading = {name: labelled(str(audit.outcome), name) for name in outcomes}
    return {
        heading[name] if len(groups[0].shares) == 2 or name.isdecimal() else name: [
            percent(each.shares[name]) for each in groups
        ]
        for name in outcomes
    }


def gap_name(audit: AuditFields, finding: Finding, gap: words.Gap) -> str:
    """What a gap is in, unless it is the usual thing: the mean, or the outcome that is shown."""
    name = words.name_of(gap)
    usual = name == MEAN if finding.numbers else len(finding.rates) == 2 or name == audit.favourable
    return "" if usual else name


def _gap_cells(audit: AuditFields, finding: Finding | None) -> list[str]:
    """The gap, its interval, its p and the verdict."""
    if finding is None:
        return ["", "", "", REFERENCE]
    if (gap := words.main_gap(audit, finding)) is None:
        return ["none", "", "", finding.verdict]
    size = f"{gap_name(audit, finding, gap)} {words.size(gap, gap.gap, '+')}".strip()
    return [size, words.interval_of(gap), words.p_of(finding), finding.verdict]


def groups_table(audit: AuditFields, lines: Sequence[Line], *, full: bool = False) -> Grid:
    """`full` is for the page, which has the four-fifths rule in a table of its own."""
    groups = [group for group, _ in lines]
    gaps, intervals, ps, verdicts = zip(*(_gap_cells(audit, f) for _, f in lines), strict=True)
    own = _own_columns(audit, groups, full=full)
    columns: list[tuple[str, Sequence[str]]] = [
        ("Group", [each.label for each in groups]),
        ("Rows", [f"{each.rows:,}" for each in groups]),
        *own.items(),
    ]
    if audit.favourable is not None and not full:
        width = max(len(str(each.four_fifths)) for each in groups)
        ratios = [f"{number(g.impact_ratio)} {g.four_fifths:<{width}}" for g in groups]
        columns.append(("Four-fifths", ratios))
    gap = "Adjusted gap" if audit.controls else "Gap"
    if audit.is_numeric:
        gap += " in mean"
    elif len(own) > 1 and (audit.favourable or len(own) == 2):
        gap += f" in {audit.favourable or main_outcome(audit)}"
    columns += [(gap, gaps), ("Interval", intervals)]
    spare = len(columns) - 1
    columns += [("p", ps), ("Verdict", verdicts)] if full else [("Verdict", verdicts)]
    header, cells = zip(*columns, strict=True)
    rows, last = [list(row) for row in zip(*cells, strict=True)], len(header) - 1
    return Grid(list(header), rows, tuple(range(1, last)), verdict=last, spare=spare)


def expected_table(audit: AuditFields, most: int | None = None) -> Iterator[Block]:
    for finding in (each for each in audit.findings if each.is_of_all_rows):
        widest = sorted(finding.rates, key=lambda rate: -abs(rate.gap))[:most]
        rows = [
            [
                words.subject(audit, finding, rate),
                f"{finding.counts[rate.outcome]:,}",
                *words.both_values(rate),
                words.with_interval(rate),
                "" if index else finding.verdict,
            ]
            for index, rate in enumerate(widest)
        ]
        yield Grid(
            ["All rows", "Rows", "Share", "Expected", "Gap", "Verdict"], rows, (1, 2, 3, 4), 5
        )
        yield from account.more(len(finding.rates) - len(rows), "values")


def strata_table(audit: AuditFields, finding: Finding, most: int) -> Iterator[Block]:
    if not finding.strata or (main := words.main_gap(audit, finding)) is None:
        return
    rows = []
    for each in sorted(finding.strata, key=lambda each: not each.flagged)[:most]:
        gap = words.like(main, each.judged)
        rows.append(
            [
                words.stratum_label(audit, each),
                f"{each.rows:,} v {sum(each.reference_counts.values()):,}",
                " v ".join(words.both_values(gap)),
                words.with_interval(gap),
                each.verdict,
            ]
        )
    header = ["Stratum", "Rows", words.subject(audit, finding, main), "Gap", "Verdict"]
    yield Grid(header, rows, (1, 2, 3), verdict=4)
    yield from account.more(len(finding.strata) - most, "strata")


def reading_note(audit: AuditFields) -> Text:
    rows = counted(audit.rows, "row")
    if audit.units is not None:
        rows += f" in {counted(audit.units, 'unit')} of {audit.unit}"
    if audit.survey_weight:
        rows += f", weighted by {audit.survey_weight}"
    units = "" if audit.is_numeric else ", in points"
    text = (
        f"{rows}. Gaps are from the reference{units}, with a {words.level(audit)}. The chance of "
        f"any false flag is at most {100 * audit.alpha:g}%."
    )
    if any(each.verdict in UNDECIDED for each in audit.findings):
        text += " Neither inconclusive nor too small to judge means fair."
    return Text(text, "note")


def terminal_blocks(audit: AuditFields) -> Iterator[Block]:
    yield headline(audit)
    yield from expected_table(audit, _TERMINAL_STRATA)
    if audit.groups:
        finding = leading_comparison(audit)
        with_strata = any(each.flagged for each in finding.strata) and not finding.flagged
        lines = lines_of(audit, _TERMINAL_ROWS // 2 if with_strata else _TERMINAL_ROWS)
        yield groups_table(audit, lines)
        yield from account.more(len(audit.groups) - len(lines), "groups")
        if audit.controls:
            between = f"{finding.label} against {finding.reference_label}."
            yield Text(f"{between} {words.against_pooled(audit, finding)}")
        if with_strata:
            yield from strata_table(audit, finding, _TERMINAL_STRATA)
    yield from account.brief(audit, _TERMINAL_ENTRIES)
    yield reading_note(audit)
    yield Text(audit.caution, "note")
