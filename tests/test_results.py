"""The committed results, and the pipeline on the real files where a mirror has them."""

import copy
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from snakemake.utils import update_config
from support import ROOT

from prebias.files import read_csv
from prebias.research.pages.results import Results
from prebias.research.pipeline.plan import Plan

MIRROR = os.environ.get("PREBIAS_MIRROR")
DEFAULT = yaml.safe_load((ROOT / "config/config.yaml").read_text())


@pytest.mark.parametrize("name", ["config", "sensitivity"])
def test_committed_models_come_from_this_code(name):
    """If this fails after a change to training, run `snakemake` and commit the results."""
    update_config(
        config := copy.deepcopy(DEFAULT), yaml.safe_load((ROOT / f"config/{name}.yaml").read_text())
    )
    plan, results = Plan(config), Results(ROOT / config["results"])
    for dataset, study in results.studies.items():
        assert set(study.models["recipe"]) == {plan.recipe(dataset)}
        assert len(study.models) == 45 * len(study.splits) * config["study"]["repeats"]


def test_the_readme_s_table_is_the_claims_table():
    claims = read_csv(ROOT / "results/claims.csv").set_index("claim")
    rows = re.findall(
        r"(?m)^\| (.+ \(r\)) \| .+ \| (\S+) \((\S+) to (\S+)\) \| (.+) \|$",
        (ROOT / "README.md").read_text(),
    )
    assert len(rows) >= 4
    for claim, *numbers, verdict in rows:
        values = [float(number.replace("−", "-")) for number in numbers]
        assert values == pytest.approx(
            claims.loc[claim, ["replicated", "low", "high"]].tolist(), abs=0.005
        )
        assert verdict == claims.loc[claim, "verdict"]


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
