"""Kill the real pipeline, damage its files, and see what it does."""

import hashlib
import os
import threading

import pytest
from project import MAKE, MODELS
from support import serving

DRAWING = {"draw_study", "draw_summary", "write_report"}


def test_killed_during_a_download(project, finished):
    content = b"g,y\n" + b"t,y\n" * 5 + b"t,n\n" * 50
    stalled, killed = threading.Event(), threading.Event()

    def answer(handler):
        handler.send_response(200)
        handler.send_header("Content-Length", str(len(content)))
        handler.end_headers()
        if stalled.is_set():
            handler.wfile.write(content)
        else:
            handler.wfile.write(content[:99])
            stalled.set()
            killed.wait(60)

    with serving(answer) as url:
        with project.config() as config:
            files = {"t.csv": hashlib.sha256(content).hexdigest()}
            config["sources"]["own"] = {"addresses": [f"{url}/"], "files": files}
            config["cases"]["own"] |= {"source": "own", "outcome": "y", "group": "g", "tested": "t"}
            del config["cases"]["own"]["counts"]
        project.kill(stalled.is_set, *project.snakemake, "-c1", "analyse")
        killed.set()
        assert not (project.folder / "work/downloads/own/t.csv").exists()
        jobs = project.make("resume")
    assert (jobs["download"], jobs["train"]) == (1, 0)
    assert project.tables() == finished.tables()
    assert not project.run("fetch")


def test_killed_during_training_and_during_the_report(project, finished):
    project.remove("work", "results")
    project.kill(lambda: len(list(project.folder.glob("work/logs/train/**/*.log"))) == 2)
    jobs = project.make("resume")
    assert (jobs["prepare_dataset"], jobs["train"]) == (0, 1)
    assert project.tables() == finished.tables()

    project.remove("results/figures")
    project.kill(lambda: any(project.folder.glob("results/figures/*/combined.png")))
    assert {"draw_study", "write_report"} <= set(project.make("resume")) <= {*DRAWING, "all"}
    assert project.tables() == finished.tables()
    for name in ("report.html", "README.md"):
        pages = [(each.folder / "results" / name).read_text() for each in (project, finished)]
        assert len(pages[0].splitlines()) == len(pages[1].splitlines())


def test_killed_just_as_a_dataset_is_written(project, finished):
    project.remove("work", "results")
    command = *project.snakemake, "-c1", "analyse"
    project.kill(lambda: any(project.folder.glob("work/datasets/*/*.npz")), *command)
    assert project.make("resume")["analyse"] == 1
    assert project.tables() == finished.tables()


def test_a_killed_demo_resumes_as_the_demo(project):
    project.remove("work", "results")
    project.use_default_config()
    project.make("resume", fails=True)
    assert "none to resume" in project.output
    project.kill(lambda: any(project.folder.glob("work/logs/*/digits")), *MAKE, "demo")
    assert not project.make("resume", "ARGS=--dry-run")["download"]
    assert "will train 540 models (digits: 540)" in project.output


def test_a_corrupt_cached_dataset(project):
    (cached,) = project.folder.glob("work/datasets/*/*.npz")
    content = bytearray(cached.read_bytes())
    content[2000] ^= 1
    cached.write_bytes(content)
    with project.config() as config:
        config["study"]["splits"].append("10/90")
    assert not DRAWING & set(project.run(fails=True))
    assert "is corrupt" in project.output
    cached.unlink()
    assert project.run("--dry-run")["prepare_dataset"] == 1


@pytest.mark.parametrize("whole_lines", [False, True])
@pytest.mark.parametrize(
    "pattern", ["work/models/*/*/30-70/*.csv", MODELS, "results/study/*/splits.csv"]
)
def test_a_truncated_result_file(project, pattern, whole_lines):
    (path,) = project.folder.glob(pattern)
    content = path.read_bytes()
    path.write_bytes(content[: content.rindex(b"\n", 0, -1) + 1 if whole_lines else -3])
    project.remove("results/figures")
    project.run(fails=True)
    assert "truncated" in project.output
    assert not list(project.folder.glob("results/figures/**/*.png"))


def test_an_unwritable_output_folder(project):
    # Permissions do not stop root, but a file in the folder's place stops anyone.
    if os.geteuid() == 0:
        project.remove("results")
        (project.folder / "results").touch()
    else:
        (project.folder / "results").chmod(0o555)
    assert not project.run(fails=True)
    assert "The output folder results is not writable" in project.output


def test_a_nan_loss(project):
    with project.config() as config:
        config["study"]["model"]["learning_rate"] = 1e30
    assert not DRAWING & set(project.run(fails=True))
    assert "The loss became NaN" in project.output
