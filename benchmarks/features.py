"""The kardis test, the silhouettes, the audit and the screen."""

from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import stock
import yaml
from PIL import Image
from pipeline import snakemake
from sklearn.datasets import load_digits
from sklearn.metrics import silhouette_score
from timing import PREBIAS, ROOT, STOCK, Row, Time, call, command

import prebias
from prebias.measures.separability import silhouettes
from prebias.research.checks.group_tables import GROUPED, grouped_table
from prebias.research.checks.public_tables import SETS, public_table, set_of
from prebias.research.data.datasets import from_idx
from prebias.research.data.fetch import fetch


def _download(name, folder, mirror):
    source = yaml.safe_load((ROOT / "config/config.yaml").read_text())["sources"][name]
    for file, sha256 in source["files"].items():
        fetch(
            folder / name / file,
            source=name,
            sha256=sha256,
            addresses=source["addresses"],
            mirror=mirror,
        )
    return {file: folder / name / file for file in source["files"]}


def _images(name, folder, mirror):
    return from_idx(_download(name, folder, mirror))


def kardis(*_):
    rng = np.random.default_rng(0)
    for categories, rows in ((10, 10**4), (10, 10**9), (50, 10**5)):
        # Counts far from the null are the slowest to rank.
        counts = rng.multinomial(rows, rng.dirichlet([0.3] * categories))
        time = call(partial(prebias.kardis_test, counts, rng.uniform(1, 2, categories)), 3)
        yield Row("Kardis test", "library", f"{categories} categories, {rows:,} rows", time)


def silhouette(folder, mirror):
    data = _images("fashion-mnist", folder, mirror)
    features, labels = data.scaled(data.train), data.train_labels
    results = {}

    def per_pair():
        for pair in combinations(range(10), 2):
            rows = np.isin(labels, pair)
            results[pair] = silhouette_score(features[rows], labels[rows])

    ours, theirs = call(lambda: results.update(all=silhouettes(features, labels))), call(per_pair)
    matrix = results.pop("all")
    gap = max(abs(matrix[pair] - value) for pair, value in results.items())
    note = f"largest difference {gap:.0e}"
    yield Row(
        "45 silhouettes", "library", "fashion-mnist", ours, "scikit-learn, per pair", theirs, note
    )


def _people(rows):
    rng = np.random.default_rng(rows)

    def text(*names):
        return pa.array(names).take(rng.integers(len(names), size=rows))

    region = rng.integers(8, size=rows)
    return pa.table(
        {
            "id": np.arange(rows),
            "age": rng.integers(18, 90, rows),
            "job": text("Clerk", "Farm worker", "Teacher", "Manager, retail", "Driver"),
            "region": pa.array([f"Region {letter}" for letter in "ABCDEFGH"]).take(region),
            "sex": text("Female", "Male"),
            "income": rng.lognormal(10, 1, rows).round(2),
            "grade": text("Low", "Medium", "High", "Very high", "Unrated"),
            "approved": pa.array(["no", "yes"]).take(
                (rng.random(rows) < 0.3 + region / 50).astype(int)
            ),
        }
    )


def audit(folder, _):
    yield Row("Start-up (`--help`)", "command", "", command(*PREBIAS, "--help", repeats=5))
    for rows in (2000, 10**7):
        table, size = _people(rows), f"{rows:,} rows"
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
    }
    for rows in (2000, 10**6):
        frame, size = _people(rows).to_pandas(), f"{rows:,} rows"
        frame["score"] = rng.normal(600 + 30 * (frame["sex"] == "Male"), 60).round()
        frame["owner"] = rng.integers(rows // 10, size=rows)
        frame.to_csv(path, index=False)
        for name, (options, baseline, function, *arguments) in audits.items():
            flags = [
                f"--{key.replace('_', '-')}={value}"
                for key, values in options.items()
                for value in np.atleast_1d(values)
            ]
            ours = command(*PREBIAS, "audit", path, "--group=sex", *flags, repeats=3)
            theirs = command(*STOCK, function, path, *arguments, repeats=3)
            yield Row(f"Audit: {name}", "command", f"{size}, CSV", ours, baseline, theirs)
            ours = call(partial(prebias.audit, frame, group="sex", **options), 5)
            theirs = call(partial(getattr(stock, function), frame, *arguments), 5)
            yield Row(f"Audit: {name}", "library", size, ours, baseline, theirs)
            for way in ("splines", "arrays") if options is controls and rows > 2000 else ():
                theirs = call(partial(stock.logit, frame, way), 3)
                yield Row(f"Audit: {name}", "library", size, ours, f"{baseline}, {way}", theirs)


def reading(folder, _):
    """Inputs where reading is most of the work."""
    table, path = _people(10**6).to_pandas(), folder / "people.jsonl"
    table.to_json(path, orient="records", lines=True)
    ours = command(*PREBIAS, "audit", path, "--outcome", "approved", "--group", "region", repeats=3)
    theirs = command(*STOCK, "crosstab", path, "region", "approved", repeats=3)
    yield Row("Audit", "command", "1,000,000 rows, JSON Lines", ours, "pandas and SciPy", theirs)

    rng, path = np.random.default_rng(0), folder / "notes.csv"
    notes = [rng.bytes(8000).hex(" ", 2) for _ in range(5000)]
    table[:5000].assign(note=notes).to_csv(path, index=False)
    ours = command(*PREBIAS, "screen", path, "--label", "approved", repeats=3)
    yield Row("Screen", "command", "100 MB of long text cells", ours)


def screen(folder, mirror):
    path, keras = folder / "data.npz", "one stock Keras run"
    digits, labels = load_digits(return_X_y=True)
    sets = {"digits": (digits, labels)}
    for name in ("mnist", "fashion-mnist"):
        data = _images(name, folder, mirror)
        sets[name] = data.train.reshape(-1, 28, 28), data.train_labels
    for name, (features, labels) in sets.items():
        np.savez(path, x=features, y=labels)
        theirs = command(*STOCK, "train_all", path)
        yield Row(
            "Screen", "command", name, command(*PREBIAS, "screen", path, repeats=3), keras, theirs
        )
        yield Row(
            "Screen",
            "library",
            name,
            call(partial(prebias.screen, features, labels), 3),
            keras,
            theirs,
        )
    ours = command(*PREBIAS, "screen", path, "--report", folder / "screen.html")
    yield Row("Screen with report", "command", name, ours)
    table = pd.DataFrame(features.reshape(len(labels), -1)).add_prefix("pixel").assign(label=labels)
    pa.csv.write_csv(pa.Table.from_pandas(table), folder / "data.csv")
    ours = command(*PREBIAS, "screen", folder / "data.csv", "--label", "label")
    yield Row("Screen", "command", f"{name} as CSV", ours, keras, theirs)
    for index, (image, label) in enumerate(zip(features, labels, strict=True)):
        (folder / "images" / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / "images" / str(label) / f"{index}.png")
    yield Row(
        "Screen",
        "command",
        f"{name} as PNG files",
        command(*PREBIAS, "screen", folder / "images"),
        keras,
        theirs,
    )


def _summed(feature, through, title, times, baseline):
    """One row for several tables, from our time and the baseline's on each."""
    sides = zip(*times.values(), strict=True)
    ours, theirs = (Time(sum(each.seconds for each in side)) for side in sides)
    ratio, name = min((b.seconds / a.seconds, name) for name, (a, b) in times.items())
    if len(times) == 1:
        return Row(feature, through, name, ours, baseline, theirs)
    size, note = f"{len(times)} {title} tables", f"least: {ratio:.1f}× on {name}"
    return Row(feature, through, size, ours, baseline, theirs, note)


def tables(folder, mirror):
    """The public tables of `check_screen`, which need the extra `checks`."""
    for name in ("adult", "compas", "text/banking77"):
        _download(name, Path("work/downloads"), mirror)
    path = folder / "table.csv"
    for title, names in SETS.items():
        function, baseline = (
            ("words", "TF-IDF, logistic") if title == "text" else ("boosting", "stock boosting")
        )
        times = {"library": {}, "command": {}}
        for name in names:
            (table := public_table(name)).to_csv(path, index=False)
            times["library"][name] = (
                call(partial(prebias.screen, table, "label"), 3),
                call(partial(getattr(stock, function), table)),
            )
            times["command"][name] = (
                command(*PREBIAS, "screen", path, "--label", "label"),
                command(*STOCK, function, path),
            )
        for through, each in times.items():
            yield _summed("Screen", through, title, each, f"five folds of {baseline}")


def groups(folder, mirror):
    """The screen with groups, proxies and weights, on the public tables that have groups."""
    for name in ("adult", "compas"):
        _download(name, Path("work/downloads"), mirror)
    path, baseline = folder / "table.csv", "five folds of stock boosting, `MetricFrame`"
    times = {}
    for name, about in GROUPED.items():
        (table := grouped_table(name)).to_csv(path, index=False)
        asked = {"group": about.groups, "favourable": about.favourable, "weights": True}
        options = [word for each in about.groups for word in ("--group", each)]
        options += ["--favourable", about.favourable, "--weights", folder / "weights.csv"]
        times.setdefault((set_of(name), "library"), {})[name] = (
            call(partial(prebias.screen, table, "label", **asked), 5),
            call(partial(stock.metric_frame, table, about.favourable, *about.groups), 3),
        )
        times.setdefault((set_of(name), "command"), {})[name] = (
            command(*PREBIAS, "screen", path, "--label", "label", *options, repeats=3),
            command(*STOCK, "metric_frame", path, about.favourable, *about.groups, repeats=3),
        )
    for (title, through), each in times.items():
        yield _summed("Screen by group, with weights", through, title, each, baseline)


def scaling(folder, _):
    rng = np.random.default_rng(0)
    sizes = [(60_000, 128, 10), (600_000, 128, 10), (30_000, 20, 10), (300_000, 20, 10)]
    for rows, columns, classes in (*sizes, (6000, 64, 200), (60_000, 64, 2000)):
        labels = rng.integers(classes, size=rows)
        features = rng.standard_normal((rows, columns), np.float32)
        features += rng.normal(0, 0.4, (classes, columns)).astype(np.float32)[labels]
        np.savez(folder / "data.npz", x=features, y=labels)
        ours = command(*PREBIAS, "screen", folder / "data.npz")
        yield Row("Screen", "command", f"{rows:,} × {columns}, {classes:,} classes", ours)
