"""The audit."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import stock
from inputs import people
from pipeline import snakemake
from timing import PREBIAS, STOCK, Row, call, command, flags

import prebias


def audit(folder, _):
    yield Row("Start-up (`--help`)", "command", "", command(*PREBIAS, "--help", repeats=5))
    for rows in (2000, 10**7):
        table, size = people(rows), f"{rows:,} rows"
        csv, parquet = folder / "people.csv", folder / "people.parquet"
        pa.csv.write_csv(table, csv)
        pa.parquet.write_table(table, parquet)
        for path, group, outcome, kind in (
            (csv, "region", "approved", "CSV"),
            (csv, "region", "grade", "CSV, five outcomes"),
            (csv, "income", "approved", "CSV, binned group"),
            (parquet, "region", "approved", "Parquet"),
        ):
            ours = command(
                *PREBIAS, "audit", path, "--outcome", outcome, "--group", group, repeats=3
            )
            theirs = command(*STOCK, "crosstab", path, group, outcome, repeats=3)
            yield Row("Audit", "command", f"{size}, {kind}", ours, "pandas and SciPy", theirs)
        options = {"outcome": "approved", "group": "region"}
        frame = table.select(["region", "approved"]).to_pandas()
        ours, theirs = (
            call(partial(f, frame, **options), 3 if rows > 10**5 else 101)
            for f in (prebias.audit, stock.crosstab)
        )
        yield Row("Audit", "library", size, ours, "pandas and SciPy", theirs)
        crossed = [
            "--outcome",
            "approved",
            "--group",
            "region",
            "--group",
            "sex",
            "--within",
            "job",
        ]
        ours = command(*PREBIAS, "audit", csv, *crossed, "--report", folder / "audit.html")
        yield Row("Audit: crossed, strata, report", "command", f"{size}, CSV", ours)
        config = {"audit": {"cases": [], "tables": {"people": {"file": str(csv), **options}}}}
        ours = snakemake(folder, "results/audit/people/report.html", config=config)
        yield Row("Audit with report", "Snakemake", f"{size}, CSV", ours)


def designs(folder, _):
    """Audits past plain counts: many groups, controls, units, weights and numbers."""
    rng, path = np.random.default_rng(0), folder / "designs.csv"
    group, shares = rng.integers(1000, size=200_000), rng.dirichlet([40] * 5, 1000)
    grade = (rng.random((len(group), 1)) > shares.cumsum(axis=1)[group]).sum(axis=1)
    pd.DataFrame({"town": [f"T{each}" for each in group], "grade": grade}).to_csv(path, index=False)
    theirs, size = command(*STOCK, "crosstab", path, "town", "grade", repeats=3), "200,000 rows"
    for feature, extra in (("Audit", []), ("Audit as JSON", ["--json"])):
        ours = command(
            *PREBIAS, "audit", path, "--outcome=grade", "--group=town", *extra, repeats=3
        )
        yield Row(
            feature,
            "command",
            f"{size}, 1,000 groups, five outcomes",
            ours,
            "pandas and SciPy",
            theirs,
        )

    controls = {"outcome": "approved", "within": ["age", "income", "score"]}
    audits = {  # The options, and the baseline's name, function and arguments.
        "three controls": (controls, "statsmodels logit", "logit"),
        "units": ({"outcome": "approved", "unit": "owner"}, "statsmodels", "sandwich", "", "owner"),
        "survey weights": (
            {"outcome": "approved", "survey_weight": "income"},
            *("statsmodels", "sandwich", "income", ""),
        ),
        "a numeric outcome": ({"outcome": "income"}, "pandas and SciPy", "pay_gap"),
        "four-fifths rule": (
            {"outcome": "approved", "favourable": "yes"},
            *("fairlearn `MetricFrame`", "impact_ratio"),
        ),
    }
    for rows in (2000, 10**6):
        frame, size = people(rows).to_pandas(), f"{rows:,} rows"
        frame["score"] = rng.normal(600 + 30 * (frame["sex"] == "Male"), 60).round()
        frame["owner"] = rng.integers(rows // 10, size=rows)
        frame.to_csv(path, index=False)
        for name, (options, baseline, function, *arguments) in audits.items():
            ours = command(*PREBIAS, "audit", path, "--group=sex", *flags(options), repeats=3)
            theirs = command(*STOCK, function, path, *arguments, repeats=3 if rows < 10**5 else 1)
            yield Row(f"Audit: {name}", "command", f"{size}, CSV", ours, baseline, theirs)
            ours = call(partial(prebias.audit, frame, group="sex", **options), 5)
            theirs = call(
                partial(getattr(stock, function), frame, *arguments), 5 if rows < 10**5 else 2
            )
            yield Row(f"Audit: {name}", "library", size, ours, baseline, theirs)
            for way in ("splines", "arrays") if options is controls and rows > 2000 else ():
                theirs = call(partial(stock.logit, frame, way), 3)
                yield Row(f"Audit: {name}", "library", size, ours, f"{baseline}, {way}", theirs)
        entry = {"file": str(path), "group": "sex", "unit": "owner", **controls}
        config = {"audit": {"cases": [], "tables": {"designs": entry}}}
        ours = snakemake(folder, "results/audit/designs/report.html", config=config)
        yield Row("Audit: controls, units, report", "Snakemake", f"{size}, CSV", ours)


def results(folder, _):
    """What a result can be turned into, in Python."""
    for rows in (2000, 200_000):
        frame, size = people(rows).to_pandas(), f"{rows:,} rows"
        found = {
            "Audit": prebias.audit(frame, outcome="approved", group=["region", "sex"]),
            "Screen": prebias.screen(frame, "approved", group="sex"),
        }
        for name, result in found.items():

            def show(result=result):
                return result.to_frame(), result._repr_html_(), result.plot()

            yield Row(f"{name}: frame, cell and figure", "library", size, call(show, 3))
            page = call(partial(result.report, folder / "page.html"), 3)
            yield Row(f"{name}: report", "library", size, page)
