"""An audit as a page: the findings, their details, and the record."""

import json
from collections.abc import Iterator
from functools import partial

from prebias.auditing.effects import Difference
from prebias.auditing.findings import AuditFields, Finding
from prebias.auditing.groups import STANDARD_ROWS, STANDARD_SHARE
from prebias.auditing.measures import LOW
from prebias.auditing.verdicts import gap_that_matters, ratio_that_matters
from prebias.grouping import labelled
from prebias.report import account
from prebias.report import audit_summary as summary
from prebias.report import audit_words as words
from prebias.report.audit_figure import PLOTTED, groups_figure
from prebias.report.audit_headline import headline
from prebias.report.content import Block, Folded, Grid, Heading, Picture, Text
from prebias.report.distribution_figure import distributions
from prebias.report.style import inline
from prebias.report.words import percent, points, power_of_ten, short

_PICTURED, _DETAILED, _STRATA = 3, 100, 200


def _four_fifths(audit: AuditFields) -> Iterator[Block]:
    wanted = labelled(str(audit.outcome), str(audit.favourable))
    if audit.is_numeric:
        wanted = f"{audit.outcome} {'below' if audit.favourable == LOW else 'above'} the median"
    yield Heading("The four-fifths rule")
    yield Text(
        f"The impact ratio is a group's rate of {wanted}, divided by the standard's. The standard "
        f"is the best-off group among those with {STANDARD_ROWS} rows and {STANDARD_SHARE:.0%} of "
        "the largest group's. A group passes or fails only if its whole interval is on one side of "
        "0.8. This is a rule of thumb and no legal finding, and it takes no account of controls."
    )
    rows = [
        [
            each.label,
            percent(each.favourable_share),
            "the standard"
            if each.sets_standard
            else words.ratio_with_interval(
                each.impact_ratio, each.impact_ratio_low, each.impact_ratio_high
            ),
            str(each.four_fifths),
        ]
        for each, _ in summary.lines_of(audit)
    ]
    yield Grid(["Group", wanted, "Impact ratio", "Verdict"], rows, (1, 2), verdict=3)


def _gaps_table(audit: AuditFields, finding: Finding) -> Grid:
    rows = []
    gaps: list[words.Gap] = [*finding.numbers, *finding.rates]
    adjusted: list[words.Gap] = [*finding.numbers_within, *finding.rates_within]
    within = {words.name_of(each): each for each in adjusted}
    for gap in gaps:
        ratio = ""
        if not isinstance(gap, Difference):
            ratio = words.ratio_with_interval(gap.ratio, gap.ratio_low, gap.ratio_high)
        name = words.subject(audit, finding, gap)
        rows.append([name, *words.both_values(gap), words.with_interval(gap), ratio])
        if within:
            rows[-1].append(words.with_interval(within[words.name_of(gap)]))
    header = ["Outcome", finding.label, finding.reference_label, "Gap", "Rate ratio"]
    return Grid([*header, "Gap, adjusted"] if within else header, rows, (1, 2, 3, 4, 5))


def _kardis(finding: Finding, *, pictured: bool) -> Iterator[Block]:
    if finding.log10_kappa is None or finding.log10_boost is None:
        return
    text = (
        "The kardis test takes the reference's pooled shares as exact, and asks whether they could "
        f"have produced the group's outcomes. It gives κ = {power_of_ten(finding.log10_kappa, 3)}, "
        "which bounds the chance of so odd a result, and a boost of "
        f"{power_of_ten(finding.log10_boost, 3)}: any plausible explanation must make these "
        f"outcomes that many times likelier. It decides nothing here. {finding.kardis_note}"
    )
    blocks: list[Block] = [Text(text.strip())]
    if closest := finding.closest_plausible:
        shown = ", ".join(f"{name} {percent(share)}" for name, share in closest.items())
        blocks.append(Text(f"The plausible shares closest to the reference's are: {shown}."))
    if closest and pictured:
        shares = {
            f"Reference: {short(finding.reference_label)}": [
                r.reference_share for r in finding.rates
            ],
            "Closest plausible": list(closest.values()),
            f"Group: {short(finding.label)}": [each.share for each in finding.rates],
        }
        picture = inline(partial(distributions, "", list(finding.counts), shares))
        blocks.append(Picture(picture, f"{finding.label} beside {finding.reference_label}."))
    yield Folded("The kardis test", blocks)


def _details(audit: AuditFields, finding: Finding, *, pictured: bool) -> Iterator[Block]:
    yield Heading(f"{finding.label} against {finding.reference_label}: {finding.verdict}", 3)
    if finding.has_controls:
        yield Text(words.against_pooled(audit, finding))
    elif len(finding.rates) > 2 and not finding.numbers:
        yield Text(f"In all, the shares differ by {points(finding.total_variation)} points.")
    yield _gaps_table(audit, finding)
    if strata := list(summary.strata_table(audit, finding, _STRATA)):
        yield Folded("The gap in each stratum", strata)
    yield from _kardis(finding, pictured=pictured)


def _record(audit: AuditFields) -> Iterator[Block]:
    record = audit.record
    rows = [
        ["File", record.file or "None: a data frame"],
        ["SHA-256", record.sha256 or "None"],
        ["Version", f"prebias {record.version}"],
    ]
    unset = [name for name, value in record.options.items() if not value]
    for name, value in record.options.items():
        if name not in unset:
            rows.append([name, json.dumps(value, ensure_ascii=False)])
    yield Heading("Record")
    yield Grid(["What", "Value"], [*rows, ["Options not set", ", ".join(unset)]])


def _notes(audit: AuditFields) -> Iterator[Block]:
    gap = f"{gap_that_matters(audit.min_gap):g}"
    ruled_out = f"{gap} points, and a rate {ratio_that_matters(audit.min_gap):g} times the other"
    if audit.is_numeric:
        ruled_out = f"{gap}% in the mean, the median and both tails"
    yield Heading("How to read this")
    yield summary.reading_note(audit)
    yield Text(
        f"No difference found means that the intervals rule out a gap of {ruled_out}. The audit "
        f"made {audit.tests:,} tests in all. A p marked ≤ is a bound, and one marked ≈ is "
        "simulated or approximate.",
        "note",
    )
    yield Text(audit.caution, "note")


def page_blocks(audit: AuditFields) -> list[Block]:
    blocks: list[Block] = [headline(audit), *summary.expected_table(audit)]
    caption = "The shares of all rows, beside those expected."
    if audit.groups:
        blocks.append(summary.groups_table(audit, summary.lines_of(audit), full=True))
        which = f"The first {PLOTTED} groups'" if len(audit.groups) > PLOTTED else "Each group's"
        caption = f"{which} outcomes, and the gap from the reference with its {words.level(audit)}."
    blocks += [Picture(inline(partial(groups_figure, audit)), caption), *account.brief(audit)]
    if audit.favourable is not None:
        blocks += _four_fifths(audit)
    notable = [each for each in audit.findings if each.flagged or each.has_controls]
    notable.sort(key=lambda each: len(each.columns))
    if notable:
        blocks.append(Heading("Details"))
    for index, finding in enumerate(notable[:_DETAILED]):
        blocks += _details(audit, finding, pictured=index < _PICTURED)
    blocks += account.more(len(notable) - _DETAILED, "findings")
    return [*blocks, *account.whole(audit), *_record(audit), *_notes(audit)]
