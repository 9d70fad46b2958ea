"""The report's opening: which of each paper's claims hold."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from prebias.report.content import Block, Folded, Grid, Heading, Text
from prebias.report.words import counted, interval, number, power_of_ten, undefined
from prebias.research.pages.results import Results
from prebias.research.replication.papers import KARDIS, STUDY
from prebias.research.replication.verdict import (
    DIFFERS,
    INCONCLUSIVE,
    NOT_REPRODUCED,
    REPRODUCED,
    RULE,
)

Claim = Mapping[Any, Any]

_PAPERS = {
    STUDY: "Schneider et al. 2019: proportionality and separability predict accuracy",
    KARDIS: "Yik et al. 2022: the kardis test finds bias in Adult and COMPAS",
}
_ANSWERS = {REPRODUCED: "yes", INCONCLUSIVE: "cannot tell", NOT_REPRODUCED: "no"}


def _ours(row: Claim) -> str:
    value = row["replicated"]
    if undefined(value):
        return "no value"
    if row["claim"].endswith(" (log10)"):
        return power_of_ten(value, 7 if "output" in row["stated"] else 5)
    if row["statistic"] == "closest_plausible":
        return number(value, 6)
    return number(value, 0 if abs(value) > 9999 else 3)


def _cells(row: Claim) -> list[str]:
    spread = "exact" if row["low"] == row["high"] else interval(row["low"], row["high"], 3)
    return [
        row["claim"].removesuffix(" (log10)"),
        row["stated"],
        _ours(row),
        "" if undefined(row["replicated"]) else spread,
        row["verdict"],
    ]


def _grid(claims: pd.DataFrame) -> Grid:
    header = ["Claim", "Published", "Ours", "95% interval", "Verdict"]
    return Grid(header, [_cells(row) for row in claims.to_dict("records")], (2, 3), verdict=4)


def _headlines(claims: pd.DataFrame) -> pd.DataFrame:
    return claims[claims["headline"].fillna("") != ""]


def _summary(results: Results, paper: str, claims: pd.DataFrame) -> str:
    """The main claims under their verdicts. Datasets are named only where they disagree."""
    if departures := results.differences[paper]:
        reasons = "; ".join(departures)
        return f"{paper} is not judged. This run's config differs from the paper's: {reasons}."
    titles = {study.about["name"]: study.title for study in results.studies.values()}
    phrases: dict[str, list[str]] = {}
    for headline, rows in _headlines(claims).groupby("headline", sort=False):
        for verdict, alike in rows.groupby("verdict"):
            phrase = str(headline)
            if len(alike) < len(rows):
                phrase += f" on {' and '.join(titles[name] for name in alike['subject'])}"
            phrases.setdefault(str(verdict), []).append(phrase)
    order = [
        each for each in (REPRODUCED, INCONCLUSIVE, NOT_REPRODUCED, DIFFERS) if each in phrases
    ]
    return " ".join([f"{paper}.", *(f"{v.capitalize()}: {'; '.join(phrases[v])}." for v in order)])


def _like_for_like(results: Results) -> Iterator[Block]:
    studies = [study for study in results.studies.values() if study.is_papers]
    rows, reversed_on = [], []
    for study in studies:
        pooled = [study.correlation(name, study.pool) for name in ("alpha", "centroid_distance")]
        values = [r[column] for r in pooled for column in ("pearson", "single_models")]
        rows.append([study.title, *map(number, values)])
        if abs(pooled[0]["single_models"]) < abs(pooled[1]["single_models"]):
            reversed_on.append(study.title)
    yield Heading("The paper's two correlations are not alike", 3)
    yield Text(
        "Its −0.98 for balance is over six points, each the mean accuracy of a split. Its 0.5 to "
        "0.8 for separability is over 45 points, each a pair. Averaging hides the differences "
        "between pairs from the first, so the fair comparison is over single models. There, "
        f"separability is the better predictor on {' and '.join(reversed_on) or 'neither dataset'}."
    )
    header = ["Dataset", "Alpha, over 6 means", "Alpha, over single models"]
    header += ["Separability, over 45 pairs", "Separability, over single models"]
    yield Grid(header, rows, numeric=(1, 2, 3, 4))


def _other_classes(claims: pd.DataFrame) -> Iterator[Block]:
    directions = claims[claims["other_low"].notna() & claims["published"].isna()]
    yield Heading("Would it hold for other classes?", 3)
    yield Text(
        "The verdicts above are about these 45 pairs, as the paper is. Other classes of the same "
        "kind are a second question. With only ten classes to go by, its intervals are wider."
    )
    rows = [
        [
            row["claim"],
            _ours(row),
            interval(row["other_low"], row["other_high"], 3),
            _ANSWERS[row["other_verdict"]],
        ]
        for row in directions.to_dict("records")
    ]
    yield Grid(["Claim", "Ours", "95% interval, other classes", "Holds"], rows, (1, 2), verdict=3)


def _shortfalls(claims: pd.DataFrame) -> Iterator[Block]:
    """The lesser claims that failed, and the reason for each number that differs."""
    lesser = claims.drop(_headlines(claims).index)
    for row in lesser[lesser["verdict"] == NOT_REPRODUCED].to_dict("records"):
        spread = interval(row["low"], row["high"], 3)
        yield Text(
            f"Not reproduced, of the lesser claims. {row['claim']} is {_ours(row)} ({spread}).",
            "note",
        )
    for reason, rows in claims[claims["verdict"] == DIFFERS].groupby("note", sort=False):
        numbers = [f"{c[0]} is {c[2]}, not {c[1]}." for c in map(_cells, rows.to_dict("records"))]
        yield Text(f"Differs. {' '.join(numbers)} {reason}", "note")


def _judged(results: Results, paper: str, claims: pd.DataFrame) -> Iterator[Block]:
    yield Heading(_PAPERS[paper], 3)
    yield _grid(headlines := _headlines(claims))
    remarks = headlines["note"].fillna("").unique()
    yield from (Text(remark, "note") for remark in remarks if remark)
    yield from _shortfalls(claims)
    yield Folded(f"All {counted(len(claims), 'claim')}", [_grid(claims)])
    if paper == STUDY:
        yield from _like_for_like(results)
        yield from _other_classes(claims)


def _unjudged(paper: str, claims: pd.DataFrame) -> Iterator[Block]:
    """A run that is not the paper's lists only the claims that it has a value for."""
    measured = claims.dropna(subset="replicated")
    if not measured.empty:
        yield Heading(_PAPERS[paper], 3)
        title = f"This run has a value for {len(measured)} of its {len(claims)} claims"
        yield Folded(title, [_grid(measured)])


def verdict_blocks(results: Results) -> Iterator[Block]:
    claims = {paper: results.claims[results.claims["paper"] == paper] for paper in results.papers}
    yield Heading("Verdicts")
    for paper, table in claims.items():
        yield Text(_summary(results, paper, table), "lead")
    if not all(results.differences[paper] for paper in claims):
        yield Text(RULE, "note")
    for paper, table in claims.items():
        if results.differences[paper]:
            yield from _unjudged(paper, table)
        else:
            yield from _judged(results, paper, table)
