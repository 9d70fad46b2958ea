"""The pipeline is never stale, and overwrites nothing but its own files."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest
from project import DATASET, MODELS, Project
from support import ROOT, plan_of

from prebias import InputError
from prebias.files import read_csv
from prebias.research.pipeline import guards
from prebias.research.pipeline.fingerprints import slug
from prebias.research.pipeline.receipts import Receipts

KARDIS = "results/audit/kardis.csv"


def alpha_of(project):
    case = read_csv(project.folder / KARDIS).iloc[0]
    return round(10 ** (case["log10_boost"] + case["log10_kappa"]), 6)


def set_alpha(project, alpha):
    with project.config() as config:
        config["audit"]["alpha"] = alpha


def test_reading_the_workflow_writes_nothing(project):
    set_alpha(project, 0.01)
    before = project.files()
    assert project.run("--dry-run")["run_cases"] == 1
    project.run("--summary")
    assert project.files() == before
    project.remove("work", "results")
    project.run("--dry-run")
    assert not (project.folder / "work").exists() and not (project.folder / "results").exists()


def test_a_setting_edited_during_a_run(project):
    set_alpha(project, 0.02)
    log = project.folder / "work/runs/results/logs/run_cases.log"
    log.unlink()
    with project.running(log.exists, *project.snakemake, "-c1", KARDIS) as first:
        os.killpg(first.pid, signal.SIGSTOP)
        set_alpha(project, 0.01)
        project.run("--dry-run")
        project.run(KARDIS, fails=True)  # The first run holds the lock.
        os.killpg(first.pid, signal.SIGCONT)
        assert first.wait(100) == 0
    assert alpha_of(project) == 0.02
    assert project.run(KARDIS)["run_cases"] == 1
    assert alpha_of(project) == 0.01


def test_a_table_is_remade_whatever_snakemake_remembers(project, finished):
    project.remove(".snakemake")
    set_alpha(project, 0.01)
    project.run(KARDIS)
    assert alpha_of(project) == 0.01
    project.remove("results")  # As `git checkout results` would.
    shutil.copytree(finished.folder / "results", project.folder / "results")
    project.run(KARDIS)
    assert alpha_of(project) == 0.01


def test_a_file_that_the_pipeline_did_not_write_is_never_replaced(project):
    (project.folder / "README.md").write_text("Mine.")
    assert not project.run("--config", "results=.", fails=True)
    assert "did not write README.md" in project.output and "Traceback" not in project.output
    assert (project.folder / "README.md").read_text() == "Mine."
    assert not (project.folder / "study").exists()

    (project.folder / "results/README.md").write_text("Mine.")
    project.make("redraw", fails=True)
    assert "results/README.md was edited" in project.output
    assert (project.folder / "results/README.md").read_text() == "Mine."


@pytest.mark.parametrize(
    ("changes", "refused"),
    [
        ({"study": {"datasets": ["digits"]}}, True),
        ({"datasets": {"mnist": {"bundled": "digits"}}}, True),
        ({"audit": {"cases": ["own"]}, "cases": {"own": {"counts": [1, 2]}}}, True),
        ({"study": {"datasets": ["mnist", "fashion-mnist", "digits"]}}, False),
        ({"study": {"datasets": ["mnist"], "splits": ["10/90"]}, "audit": {"cases": []}}, False),
    ],
)
def test_other_data_cannot_take_the_place_of_the_papers(changes, refused):
    plan = plan_of(changes | {"results": str(ROOT / "results")})
    try:
        guards.check_papers_stay(plan)
        assert not refused
    except InputError as error:
        assert refused and "holds the papers' results" in str(error)


def test_what_leaves_the_config_leaves_the_results(project):
    results = project.folder / "results"
    mine = results / f"figures/{slug(DATASET)}/mine.png"
    edited = results / "figures/kardis/own.pdf"
    for path in (mine, edited):
        path.write_text("Mine.")
    with project.config() as config:
        config["cases"]["other"] = config["cases"]["own"]
        config["study"]["datasets"] = []
        config["audit"] |= {"cases": ["other"], "tables": {}}
    project.run()
    assert mine.read_text() == edited.read_text() == "Mine."
    left = {p.relative_to(results).as_posix() for p in results.rglob("*") if p.is_file()}
    assert [name for name in left if slug(DATASET) in name] == [f"figures/{slug(DATASET)}/mine.png"]
    assert {name for name in left if "kardis/" in name} == {
        f"figures/kardis/{name}" for name in ("own.pdf", "other.pdf", "other.png", "other.svg")
    }
    assert "figures/correlations.png" not in left
    assert not (project.folder / MODELS).parent.exists()
    assert not project.run()


def test_a_receipt_cannot_reach_outside_its_folder(tmp_path):
    (outside := tmp_path / "mine.txt").write_text("Mine.")
    (receipt := tmp_path / "results/.receipts/analyse.json").parent.mkdir(parents=True)
    receipt.write_text(json.dumps({"key": None, "files": {"../mine.txt": None}}))
    assert not Receipts(tmp_path / "results").remove_all_but([])
    assert outside.exists()


@pytest.fixture
def format_1(tmp_path):
    """Today's code beside the config and the results of the commit that defines format 1."""
    archive = subprocess.run(
        ["git", "archive", "c64a2d9", "config", "results"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("needs the repository's history")
    project = Project.create(tmp_path)
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=project.folder, check=True)
    return project


def test_format_1_opens_and_redraws_unchanged(format_1):
    before = format_1.tables()
    assert set(format_1.make("redraw")) == {"draw_study", "draw_summary", "write_report"}
    assert format_1.tables() == before
    page = (format_1.folder / "results/README.md").read_text()
    assert "Reproduced: balance helps" in page and "saved in an earlier format" in page
    assert re.search(r"linear time.*\| reproduced", page)
    assert format_1.run("--dry-run")["analyse"] == 1
    assert format_1.run("--dry-run", "--configfile", "config/sensitivity.yaml")["analyse"] == 1
    assert format_1.run("--dry-run", "check_audit", "check_screen")["score_audit"] == 1
