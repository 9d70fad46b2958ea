"""The pipeline through Snakemake, in a scratch folder."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from timing import ROOT, STOCK, Row, Time, command

_STOCK_MODELS, _TUNED_MODELS = 12, 16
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


def training(folder, mirror):
    """A third of the default study for each dataset, beside model.fit on a sample of its models.

    Early stopping makes models differ in length, so each baseline's time is scaled by steps.
    Its start-up is counted once, as it would be in a whole run.
    """
    start_up = command(sys.executable, "-c", "import tensorflow, pandas").seconds
    peak = float(command("env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", _PEAK).output)
    for name in ("mnist", "fashion-mnist"):
        config = {"mirror": mirror, "study": {"datasets": [name], "splits": ["45/55", "30/70"]}}
        table = f"results/study/{name}/models.csv"
        ours = snakemake(folder, table, config=config)
        models = pd.read_csv(folder / table)
        steps = (models["epochs"] * -(-models["train_rows"] // 32)).sum()
        (dataset,) = folder.glob(f"work/datasets/{name}/*.npz")

        def scaled(way, count, part, files=(name, dataset, folder / table), steps=steps):
            time = command(*STOCK, "study", way, *files, str(count), str(part))
            return (time.seconds - start_up) / int(time.output) * steps

        stock = scaled("stock", _STOCK_MODELS, 0)
        with ThreadPoolExecutor(2) as pool:
            tuned = sum(pool.map(scaled, ["tuned"] * 2, [_TUNED_MODELS] * 2, [0, 1])) / 4
        share = steps * _MODEL_FLOPS / ours.seconds / (2 * peak)
        note = f"{share:.0%} of 2 × {peak / 1e9:.0f} GFLOP/s"
        what = "Train", "Snakemake", f"{name}, {len(models)} models", ours
        yield Row(*what, "stock `fit`", Time(start_up + stock), note)
        yield Row(*what, "tuned `fit`, two processes", Time(start_up + tuned))

    config["study"]["datasets"] = ["mnist", "fashion-mnist"]
    size = "both datasets"
    yield Row(
        "Measure pairs, analyse and draw", "Snakemake", size, snakemake(folder, config=config)
    )
    yield Row("Nothing to do", "Snakemake", size, snakemake(folder, config=config, repeats=3))
    redraw = snakemake(folder, "--forcerun", "draw_study", "draw_summary", config=config)
    yield Row("Draw figures and report", "Snakemake", size, redraw)
    config["study"]["splits"].append("20/80")
    yield Row("Add a split", "Snakemake", f"{size}, 360 models", snakemake(folder, config=config))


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
