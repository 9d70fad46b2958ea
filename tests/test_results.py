"""The committed results, and the pipeline on the real files where a mirror has them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from support import DEFAULT, ROOT, plan_of

from prebias.files import read_csv, write_csv
from prebias.research.pages.results import Results
from prebias.research.pipeline.receipts import Receipts
from prebias.research.pipeline.stages import stage
from prebias.research.replication.analysis import derived_tables

MIRROR = os.environ.get("PREBIAS_MIRROR")
CONFIGS = ["config", "sensitivity", "multiclass", "models"]


def committed_plan(name):
    return plan_of(yaml.safe_load((ROOT / f"config/{name}.yaml").read_text()))


@pytest.mark.parametrize("name", CONFIGS)
def test_every_committed_table_comes_from_this_code(name):
    """If this fails, run the rule that it names, and commit the results."""
    plan = committed_plan(name)
    receipts, guarded = Receipts(ROOT / plan.results), set()
    for path in receipts.folder.rglob("*.json"):
        job = path.relative_to(receipts.folder).with_suffix("").parts
        tables = {file for file in json.loads(path.read_text())["files"] if file.endswith(".csv")}
        if tables and job != ("adopted",):
            assert receipts.is_current(stage(plan, *job)), f"{'/'.join(job)} is stale"
            guarded |= tables
    others = [folder.parent for folder in receipts.results.glob("*/.receipts")]
    for path in receipts.results.rglob("*.csv"):
        if not any(path.is_relative_to(other) for other in others):
            file = path.relative_to(receipts.results).as_posix()
            assert file in guarded and receipts.is_as_written(file, receipts.written()), file


@pytest.mark.parametrize("name", CONFIGS)
def test_the_claims_and_summaries_follow_from_the_committed_tables(name, tmp_path):
    results = Results(ROOT / committed_plan(name).results)
    derived = derived_tables(results.config, results.tables)
    assert len(derived["claims.csv"]) >= 35 or not results.studies
    for path, rows in derived.items():
        write_csv(tmp_path / "table.csv", rows, columns=list(results.tables[path]))
        again = read_csv(tmp_path / "table.csv")
        pd.testing.assert_frame_equal(again, results.tables[path], atol=2e-4, rtol=0, obj=path)


def test_the_readme_s_table_is_the_claims_table():
    claims = read_csv(ROOT / "results/claims.csv").query("headline != ''")
    assert claims.groupby("paper").size().max() <= 8
    cell = r"(\S+) \((\S+) to (\S+)\), ([a-z ]+)"
    rows = re.findall(rf"(?m)^\| .+ \| {cell} \| {cell} \|$", (ROOT / "README.md").read_text())
    shown = [half for row in rows for half in (row[:4], row[4:])]
    assert len(shown) >= 6 and claims["statistic"].iloc[0] == "balance_gain"
    for (*numbers, verdict), claim in zip(shown, claims.to_dict("records"), strict=False):
        values = [float(number.replace("−", "-")) for number in numbers]
        assert values == pytest.approx([claim[k] for k in ("replicated", "low", "high")], abs=0.005)
        assert verdict == claim["verdict"]


@pytest.mark.skipif(not MIRROR, reason="needs the datasets in PREBIAS_MIRROR")
def test_both_audits_and_a_slice_of_the_study_on_the_real_files(tmp_path):
    config = {
        "mirror": MIRROR if "://" in MIRROR else str(Path(MIRROR).resolve()),
        "sources": {name: {"addresses": []} for name in DEFAULT["sources"]},
        "datasets": {name: {"max_pairs": 3} for name in DEFAULT["study"]["datasets"]},
        "study": {"splits": ["25/75"], "repeats": 1},
        "audit": {"simulation": {"draws": 20}},
    }
    (tmp_path / "slice.json").write_text(json.dumps(config))
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-c2",
        "-s",
        ROOT / "Snakefile",
        "--configfile",
        "slice.json",
    ]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr

    ours, committed = Results(tmp_path / "results"), Results(ROOT / "results")
    counts = ours.tables["audit/distributions.csv"].groupby("case")["count"].agg(list).to_dict()
    demo = yaml.safe_load((ROOT / "config/demo.yaml").read_text())["cases"]
    assert counts == {name: case["counts"] for name, case in demo.items()}
    assert ours.tables["audit/kardis.csv"]["extreme_count"].tolist() == [
        9894,
        12489936,
        249207,
        92349,
        15983159,
    ]
    for name, study in ours.studies.items():
        keys = ["class_a", "class_b", "split", "repeat"]
        both = study.models.merge(committed.studies[name].models, on=keys)
        assert len(both) == 3
        assert both["silhouette_x"].tolist() == pytest.approx(
            both["silhouette_y"].tolist(), abs=1e-5
        )
        # Another processor rounds differently, and may stop at another epoch.
        assert both["accuracy_x"].tolist() == pytest.approx(both["accuracy_y"].tolist(), abs=0.04)
