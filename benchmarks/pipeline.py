"""The pipeline through Snakemake, in a scratch folder."""

import json
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from timing import ROOT, STOCK, Row, Time, command

_MODEL_FLOPS = 2 * 32 * 512 * (2 * 784 + 3 * 10)  # The five matrix products of one dense step.
_PEAK = (
    "import numpy as np, timeit; a = np.ones((3000, 3000), 'f'); "
    "print(2 * 3000**3 / min(timeit.repeat(lambda: a @ a, number=1, repeat=5)))"
)


def snakemake(folder, *arguments, config=None, repeats=1):
    (folder / "changes.json").write_text(json.dumps(config or {}))
    files = ["changes.json"] if config else [ROOT / "config/demo.yaml"]
    start = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
    return command(*start, *arguments, "--configfile", *files, cwd=folder, repeats=repeats)


def _start_up():
    return command(sys.executable, "-c", "import tensorflow, pandas").seconds


def _steps(table):
    models = pd.read_csv(table)
    return (models["epochs"] * -(-models["train_rows"] // 32)).sum()


def _beside_fit(what, kind, table, start_up, counts):
    """Rows for stock and tuned `fit`, which train `counts` of the models in a run's table.

    Early stopping makes models differ in length, so each baseline's time is scaled by steps.
    Its start-up is counted once, as it would be in a whole run.
    """
    name = table.parent.name
    (dataset,) = table.parents[3].glob(f"work/datasets/{name}/*.npz")

    def scaled(way, count, part):
        time = command(*STOCK, "study", way, kind, name, dataset, table, str(count), str(part))
        return (time.seconds - start_up) / int(time.output) * _steps(table)

    stock = scaled("stock", counts[0], 0)
    with ThreadPoolExecutor(2) as pool:
        halves = pool.map(scaled, ["tuned"] * 2, [counts[1] // 2] * 2, [0, 1])
        tuned = statistics.mean(halves) / 2
    return [
        Row(*what, "stock `fit`", Time(start_up + stock)),
        Row(*what, "tuned `fit`, two processes", Time(start_up + tuned)),
    ]


def training(folder, mirror):
    """A third of the default study for each dataset, and then the rest of the pipeline."""
    start_up = _start_up()
    peak = float(command("env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", _PEAK).output)
    for name in ("mnist", "fashion-mnist"):
        config = {"mirror": mirror, "study": {"datasets": [name], "splits": ["45/55", "30/70"]}}
        table = f"results/study/{name}/models.csv"
        ours = snakemake(folder, table, config=config)
        what = "Train", "Snakemake", f"{name}, 360 models", ours
        rows = _beside_fit(what, "network", folder / table, start_up, counts=(12, 32))
        share = _steps(folder / table) * _MODEL_FLOPS / ours.seconds / (2 * peak)
        rows[0].note = f"{share:.0%} of 2 × {peak / 1e9:.0f} GFLOP/s"
        yield from rows

    config["study"]["datasets"] = ["mnist", "fashion-mnist"]
    size = "both datasets"
    yield Row(
        "Measure pairs, analyse and draw", "Snakemake", size, snakemake(folder, config=config)
    )
    yield Row("Nothing to do", "Snakemake", size, snakemake(folder, config=config, repeats=3))
    redraw = snakemake(folder, "--forcerun", "draw_study", "draw_summary", config=config)
    yield Row("Draw figures and report", "Snakemake", size, redraw)
    yield Row("Dry run", "Snakemake", size, snakemake(folder, "--dry-run", "-F", config=config))
    config["study"]["splits"].append("20/80")
    yield Row("Add a split", "Snakemake", f"{size}, 360 models", snakemake(folder, config=config))


def models(folder, mirror):
    """Other models, and more than two classes."""
    start_up, table = _start_up(), "results/study/mnist/models.csv"
    study = {"datasets": ["mnist"], "splits": ["45/55", "30/70"], "repeats": 2}
    for kind, pairs in (("linear", 12), ("convolutional", 4)):
        config = {"mirror": mirror, "study": study | {"model": {"kind": kind}}}
        config["datasets"] = {"mnist": {"max_pairs": pairs}}
        ours = snakemake(folder, table, config=config)
        what = f"Train: {kind}", "Snakemake", f"mnist, {4 * pairs} models", ours
        yield from _beside_fit(what, kind, folder / table, start_up, counts=(2, 4))
    study |= {"splits": ["random 3", "random 10"], "sets": 20, "repeats": 1}
    config = {"results": "many", "mirror": mirror, "study": study, "audit": {"cases": []}}
    size = "mnist, 40 models"
    yield Row("Many classes: whole run", "Snakemake", size, snakemake(folder, config=config))


def demo(folder, _):
    yield Row("Whole demo", "Snakemake", "digits, 540 models", snakemake(folder))
    yield Row("Nothing to do", "Snakemake", "digits", snakemake(folder, repeats=3))
    redraw = snakemake(folder, "--forcerun", "draw_study", "draw_summary")
    yield Row("Draw figures and report", "Snakemake", "digits", redraw)
    yield Row(
        "Write the report", "Snakemake", "digits", snakemake(folder, "--forcerun", "write_report")
    )
    splits = [f"{50 - 5 * step}/{50 + 5 * step}" for step in range(7)]
    added = snakemake(folder, "--config", f"study={{splits: {json.dumps(splits)}}}")
    yield Row("Add a split", "Snakemake", "digits, 90 models", added)
