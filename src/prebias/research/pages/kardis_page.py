"""The kardis test's part of the replication report."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from prebias.report.content import Block, Grid, Heading, Picture, Text
from prebias.report.fonts import legible
from prebias.report.words import counted, p_value, percent, power_of_ten, undefined
from prebias.research.pages.results import Results
from prebias.research.pages.study_page import name_key
from prebias.research.pipeline.fingerprints import slug


def _case_caption(case: Mapping[Any, Any], shares: pd.DataFrame) -> str:
    widest = shares.loc[(shares["observed_share"] - shares["null_share"]).round(9).idxmax()]
    finding = (
        f"The null is {'rejected' if case['rejected'] else 'not rejected'}. {widest['category']} "
        f"makes up {percent(widest['observed_share'])} of {case['rows']:,} rows, against "
        f"{percent(widest['null_share'])} under the null."
    )
    if undefined(widest["closest_plausible"]):
        return finding
    return (
        f"{finding} A plausible explanation must make the data"
        f" {power_of_ten(case['log10_boost'], 3)} times likelier; the closest one gives it"
        f" {percent(widest['closest_plausible'])}."
    )


def kardis_blocks(results: Results) -> Iterator[Block]:
    yield Heading("The kardis test")
    yield Text(
        "The test asks whether a group's outcomes could have come by chance from given shares, "
        "called the null. These are often another group's shares. Its answer, the kardis or κ "
        "(kappa), is small when chance is a poor explanation. The closest plausible shares are "
        "the nearest to the null that would explain the outcomes."
    )
    cases = results.tables["audit/kardis.csv"].to_dict("records")
    cases = [case for case in cases if case["case"] in results.cases]
    shares = results.tables["audit/distributions.csv"]
    for case in cases:
        own = shares[shares["case"] == case["case"]]
        yield Picture(f"figures/kardis/{slug(case['case'])}.png", _case_caption(case, own))
        categories = own["category"].tolist()
        yield from name_key(categories, legible(categories, "Outcome"))

    yield Heading("Can the test be trusted?", 3)
    table = results.tables["audit/simulation.csv"].dropna(subset="reference_rows")
    rates = table.pivot(index=["question", "rows", "reference_rows"], columns="test", values="rate")
    alarms, power = rates.loc["false alarms"], rates.loc["power"]
    worst, widest = (
        alarms["kardis"].idxmax(),
        (power["two-sample"] - power["kardis"]).abs().idxmax(),
    )
    yield Picture(
        "figures/simulation.png",
        f"With no real gap and {worst[0]:,} tested rows, the kardis test raises a false alarm in up"
        f" to {percent(alarms['kardis'].max(), 0)} of draws (at {worst[1]:,.0f} reference rows),"
        f" and the exact two-sample test in {percent(alarms['two-sample'].mean(), 0)} on average."
        f" With a real gap and {widest[0]:,} rows against {widest[1]:,.0f}, they find it in"
        f" {percent(power['kardis'][widest], 0)} and {percent(power['two-sample'][widest], 0)}."
        f" Bars are 95% intervals over {table['draws'].iloc[0]:,} draws.",
    )
    if rejected := [case for case in cases if case["rejected"]]:
        survive = sum(case["exact_rejected"] for case in rejected)
        yield Text(
            f"Of {counted(len(rejected), 'rejection')}, {survive} survive an exact test: the "
            "two-sample test where the null comes from a reference group, and the multinomial test "
            "where it is given. A difference in the data is not proof of its cause.",
            "lead",
        )
    yield Grid(
        ["Case", "κ", "Kardis test", "Exact p", "Exact test"],
        [
            [
                case["title"],
                power_of_ten(case["log10_kappa"], 3),
                "rejects" if case["rejected"] else "does not reject",
                p_value(case["exact_log10_p"], case["exact_method"]),
                "rejects" if case["exact_rejected"] else "does not reject",
            ]
            for case in cases
        ],
        numeric=(1, 3),
    )
