"""The screen."""

import os
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import stock
from inputs import download, images
from PIL import Image
from scipy import sparse
from sklearn.datasets import load_digits
from timing import PREBIAS, STOCK, Row, Time, call, command

import prebias
from prebias.research.checks.group_tables import GROUPED, grouped_table
from prebias.research.checks.public_tables import SETS, public_table, set_of


def screen(folder, mirror):
    path, keras = folder / "data.npz", "one stock Keras run"
    digits, labels = load_digits(return_X_y=True)
    sets = {"digits": (digits, labels)}
    for name in ("mnist", "fashion-mnist"):
        data = images(name, folder, mirror)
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
        download(name, Path("work/downloads"), mirror)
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
        download(name, Path("work/downloads"), mirror)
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


def _awkward_tables(rows):
    """Tables with a label that the features partly decide, and one difficulty each."""
    rng = np.random.default_rng(rows)

    def table(count):
        numbers = rng.normal(size=(count, 10))
        label = np.where(numbers[:, :3].sum(axis=1) + rng.normal(size=count) > 1, "yes", "no")
        return pd.DataFrame(numbers).add_prefix("x").assign(label=label)

    repeated = table(rows // 4).rename_axis("patient").loc[np.arange(rows) // 4].reset_index()
    numbers = repeated.filter(like="x").columns
    noise = rng.normal(size=(rows, len(numbers)))
    yield "units", repeated.assign(**repeated[numbers] + noise)
    yield "near twins", repeated.drop(columns="patient").assign(**repeated[numbers] + noise / 100)
    leaky = table(rows)
    yield "a suspect", leaky.assign(refund=np.where(leaky["label"] == "yes", "paid", "none"))


def awkward(folder, _):
    """Rows that belong together, suspects, and sparse input."""
    path, baseline = folder / "table.csv", "five folds of stock boosting"
    for rows in (2000, 200_000):
        for name, table in _awkward_tables(rows):
            table.to_csv(path, index=False)
            ours = call(partial(prebias.screen, table, "label"), 3)
            theirs = call(partial(stock.boosting, table))
            yield Row(f"Screen: {name}", "library", f"{rows:,} rows", ours, baseline, theirs)
            ours = command(*PREBIAS, "screen", path, "--label", "label")
            theirs = command(*STOCK, "boosting", path)
            yield Row(f"Screen: {name}", "command", f"{rows:,} rows", ours, baseline, theirs)
    rng = np.random.default_rng(0)
    for rows in (2000, 100_000):
        labels = rng.integers(10, size=rows)
        words = (rng.zipf(1.2, (rows, 40)) + 50 * labels[:, None] * (np.arange(40) < 4)) % 50_000
        places = np.array([np.arange(rows).repeat(40), words.ravel()], np.int32)
        matrix = sparse.csr_array((np.ones(words.size), tuple(places)))
        ours = call(partial(prebias.screen, matrix, labels), 2)
        theirs = call(partial(stock.margins, matrix, labels))
        size, baseline = f"{rows:,} × 50,000", "five folds of TF-IDF, `LinearSVC`"
        yield Row("Screen: sparse", "library", size, ours, baseline, theirs)


def embed(folder, mirror):
    """Pretrained models, which need the extra `embed`. A second run finds the features saved."""
    if not find_spec("torch"):
        print("The suite `embed` needs the extra of that name.", file=sys.stderr)
        return
    download("text/banking77", Path("work/downloads"), mirror)
    texts, data = public_table("banking77"), images("fashion-mnist", folder, mirror)
    path = folder / "texts.csv"
    texts[:40].assign(label=["a", "b"] * 20).to_csv(path, index=False)
    np.savez(folder / "images.npz", x=data.test[:300].reshape(-1, 28, 28), y=data.test_labels[:300])
    command(*STOCK, "sentences", path)  # Downloads are not timed.
    command(*STOCK, "pictures", folder / "images.npz", "20")
    inputs = {"300 images": ("pictures", folder / "images.npz")}
    for rows in (500, 5000):
        texts.sample(rows, random_state=0).to_csv(path := folder / f"{rows}.csv", index=False)
        inputs[f"{rows:,} texts"] = ("sentences", path, "--label=label")
    for size, (function, path, *options) in inputs.items():
        cache = f"PREBIAS_CACHE={folder / size}"
        run = partial(command, "env", cache, *PREBIAS, "screen", path, *options, "--embed")
        theirs, baseline = command(*STOCK, function, path), "transformers, logistic"
        yield Row("Screen: `--embed`", "command", size, run(), baseline, theirs)
        yield Row("Screen: `--embed` again", "command", size, run(), baseline, theirs)
        os.environ["PREBIAS_CACHE"] = str(folder / f"{size} in Python")
        ours = call(partial(prebias.screen, path, "label" if options else None, embed=True))
        theirs = call(partial(getattr(stock, function), path))
        yield Row("Screen: `--embed`", "library", size, ours, baseline, theirs)
