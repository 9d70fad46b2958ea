"""The replication report: verdicts, then figures, then method and provenance."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from prebias.report.content import Block, Folded, Grid, Heading, Picture, Text
from prebias.report.words import (
    MEASURES,
    counted,
    interval,
    number,
    p_value,
    percent,
    points,
    power_of_ten,
    undefined,
)
from prebias.research.pages.results import Results
from prebias.research.pages.study_page import recall_model_blocks, study_blocks
from prebias.research.pipeline.fingerprints import slug
from prebias.research.replication.claims import KARDIS, STUDY
from prebias.research.replication.verdict import NOT_REPRODUCED, REPRODUCED, RULE, SAME_DIRECTION

TITLE = "Do the two papers hold?"
_PAPERS = {
    STUDY: "Schneider et al. 2019: proportionality and separability predict accuracy",
    KARDIS: "Yik et al. 2022: the kardis test finds bias in Adult and COMPAS",
}


def _claim(row: Mapping[Any, Any]) -> list[str]:
    value, claim, exact = row["replicated"], row["claim"], row["low"] == row["high"]
    digits = 6 if row["statistic"] == "closest_plausible" else 0 if abs(value) > 9999 else 3
    ours = number(value, digits)
    if undefined(value):
        ours = "undefined" if row["note"] == "undefined" else "no value"
    elif claim.endswith(" (log10)"):
        ours = power_of_ten(value, 5)
    spread = "exact" if exact else interval(row["low"], row["high"], 3)
    stated = row["stated"].replace(" -", " −")
    return [
        claim.removesuffix(" (log10)"),
        "−" + stated[1:] if stated.startswith("-") else stated,
        ours,
        "" if undefined(value) else spread,
        row["verdict"],
    ]


def _claims(table: pd.DataFrame) -> Grid:
    header = ["Claim", "Published", "Ours", "95% interval", "Verdict"]
    return Grid(header, [_claim(row) for row in table.to_dict("records")], (2, 3), verdict=4)


def _summary(results: Results, paper: str, table: pd.DataFrame) -> str:
    if departures := results.provenance["differences"][paper]:
        return (
            f"{paper} is not judged. This run's config differs from the paper's:"
            f" {'; '.join(departures)}."
        )
    held, leaning, failed = (
        int((table["verdict"] == each).sum())
        for each in (REPRODUCED, SAME_DIRECTION, NOT_REPRODUCED)
    )
    mostly = (
        "mostly holds"
        if held > len(table) / 2
        else "holds only in part"
        if held
        else "does not hold"
    )
    text = (
        f"{paper} {'holds' if held == len(table) else mostly}. Of {len(table)} claims, {held} are "
        f"reproduced, {leaning} only lean the same way, and {failed} failed."
    )
    if paper == STUDY:
        gains = table[table["statistic"] == "balance_gain"]["replicated"]
        widest = max(np.ptp(study.pairs["accuracy"]) for study in results.studies.values())
        return (
            f"{text} Evening out the classes changes accuracy by"
            f" {interval(gains.min(), gains.max())} points, while pairs of classes differ by up to"
            f" {points(widest)}."
        )
    cases = results.tables["audit/kardis.csv"].query("rejected")
    alarms = table[table["statistic"] == "estimated_level"]["replicated"].iloc[0]
    return (
        f"{text} Of its {len(cases)} rejections, {cases['exact_rejected'].sum()} survive an exact"
        f" test. Against a small reference group its own test raises up to {percent(alarms, 0)}"
        " false alarms."
    )


def _verdicts(results: Results) -> Iterator[Block]:
    yield Heading("Verdicts")
    claims = dict(list(results.tables["claims.csv"].groupby("paper")))
    for paper in _PAPERS:
        yield Text(_summary(results, paper, claims[paper]), "lead")
    for paper, title in _PAPERS.items():
        table = claims[paper]
        yield Heading(title, 3)
        if not results.provenance["differences"][paper]:
            headline = table["detail"].isin(["alpha", "50/50"]) | (
                (table["statistic"] == "log10_kappa") & table["subject"].isin(["adult", "compas"])
            )
            yield Text(
                "The headline numbers, and every claim that fell short. Same direction means that "
                "our value leans the paper's way, but our interval does not confirm it."
            )
            yield _claims(shown := table[headline | (table["verdict"] != REPRODUCED)])
            yield from (Text(note, "note") for note in shown["note"].dropna().unique())
        yield Folded(f"All {len(table)} claims", [_claims(table)])
    leaders = []
    for study in results.studies.values():
        table = study.correlations.query("split == 'all'").dropna(subset="pearson")
        if len(table := table[~table["measure"].isin(["alpha", "entropy", "norm"])]):
            best = table.loc[table["pearson"].idxmax()]
            name = MEASURES[best["measure"]].lower()
            leaders.append(f"the {name} on {study.title} (r = {number(best['pearson'], 3)})")
    if results.studies:
        yield Picture(
            "figures/correlations.png",
            f"The best predictor of a pair's accuracy is {', and '.join(leaders) or 'undefined'}. "
            "The first three measures are correlated over splits, the others over pairs.",
        )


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


def _kardis(results: Results) -> Iterator[Block]:
    yield Heading("The kardis test")
    cases = results.tables["audit/kardis.csv"].to_dict("records")
    shares = results.tables["audit/distributions.csv"]
    for case in cases:
        caption = _case_caption(case, shares[shares["case"] == case["case"]])
        yield Picture(f"figures/kardis/{slug(case['case'])}.png", caption)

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
    if cases:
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


def _method(results: Results) -> Iterator[Block]:
    study, provenance = results.config["study"], results.provenance
    model = study["model"]
    sizes = {
        "fixed": "Splits share one training size wherever the classes can supply it",
        "majority": "The majority class is kept whole and the minority thinned",
    }
    yield Heading("Method and provenance")
    yield Text(
        f"Each pair of classes is trained at {', '.join(study['splits'])}, with"
        f" {counted(study['repeats'], 'repeat')} and seed {study['seed']}."
        f" {sizes[study['training_size']]}. The network has {model['hidden_units']} hidden units"
        f" and dropout {model['dropout']}, and is trained with Adam in batches of"
        f" {model['batch_size']} until its loss stops improving, for at most {model['max_epochs']}"
        " epochs. It is tested on equal numbers of both classes."
    )
    yield Text(
        "Intervals come from a jackknife that leaves out one class at a time, since pairs share "
        "classes, plus one over repeats. A correlation over a few split means is never given a "
        "narrower interval than Fisher's for that many points."
    )
    yield Text(f"The verdict rule. {RULE}")
    versions = ", ".join(f"{name} {version}" for name, version in provenance["versions"].items())
    yield Text(f"Run on {provenance['platform']} with {versions}.", "note")
    sources = results.config["sources"]
    if credits := [source["credit"] for source in sources.values() if "credit" in source]:
        yield Text(f"Data: {'; '.join(credits)}.", "note")
    hashes = [
        [f"{n}/{file}", h] for n, source in sources.items() for file, h in source["files"].items()
    ]
    hashes += [
        [f"{each.title}, as arrays", each.about["sha256"]] for each in results.studies.values()
    ]
    settings = [
        [f"{part}.{key}", json.dumps(value, ensure_ascii=False)]
        for part in ("study", "audit")
        for key, value in results.config[part].items()
    ]
    yield Folded(
        "Data hashes and config",
        [Grid(["Data", "SHA-256"], hashes), Grid(["Setting", "Value"], settings)],
    )


def replication_blocks(results: Results) -> list[Block]:
    blocks = list(_verdicts(results))
    for study in results.studies.values():
        blocks += study_blocks(study)
    return [*blocks, *recall_model_blocks(results), *_kardis(results), *_method(results)]
