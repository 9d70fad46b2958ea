import json
import re

import numpy as np
import pytest
from project import CLASSES, DATASET, MODELS

from prebias import audit
from prebias.files import read_csv
from prebias.report.terminal import plain
from prebias.research.pipeline.fingerprints import slug


def test_a_user_s_dataset_gets_every_table_and_figure(finished):
    assert "will train 24 models" in finished.output
    models = read_csv(finished.folder / MODELS, 24)
    assert set(models["minority"]) == set(CLASSES)
    assert models["accuracy"].mean() > 0.7
    assert (models["recall_minority"] + models["recall_majority"]).tolist() == pytest.approx(
        (2 * models["accuracy"]).tolist()
    )
    assert len(list(finished.folder.glob(f"results/figures/{slug(DATASET)}/*.*"))) == 6 * 3
    assert read_csv(finished.folder / "results/claims.csv")["verdict"].empty
    page = (finished.folder / "results/report.html").read_text()
    assert "<h1>Do balance and separability predict accuracy on my/data" in page
    assert "undefined: fewer than three splits" in page
    assert not re.search(r"Adult |COMPAS|Schneider|not judged", page)
    assert "&lt;b&gt;" in page and "<b>" not in page
    assert not list(finished.folder.rglob("pwned"))


def test_an_audit_in_the_config_equals_the_library_s(finished):
    saved = json.loads(
        (finished.folder / f"results/audit/{slug(DATASET)}/findings.json").read_text()
    )
    assert saved == plain(audit(finished.folder / "my {table}.csv", outcome="side", group="label"))


def test_adding_and_removing_a_split(project):
    assert not project.run()
    before, figure = (
        project.tables(),
        project.folder / f"results/figures/{slug(DATASET)}/recall.png",
    )
    drawn = figure.read_bytes()
    with project.config() as config:
        config["study"]["splits"].append("10/90")
    project.run("--dry-run", "--quiet")
    assert "will train 12 models" in project.output
    jobs = project.run()
    assert (jobs["train"], jobs["measure_pairs"]) == (1, 0)
    assert "will train 12 models" in project.output
    assert project.tables()[MODELS].startswith(before[MODELS])
    assert "10/90*" in (project.folder / "results/report.html").read_text()
    study = (project.folder / MODELS).parent
    assert read_csv(study / "splits.csv")["short"].tolist() == [False, False, True]
    alpha = read_csv(study / "correlations.csv").query("measure == 'alpha'")
    assert dict(alpha[["split", "points"]].values) == {"all": 3, "full size": 2}
    assert figure.read_bytes() != drawn
    with project.config() as config:
        config["study"]["splits"].pop()
    assert project.run()["train"] == 0
    assert (project.tables(), figure.read_bytes()) == (before, drawn)


def test_a_fresh_clone_replicates_or_trains_only_a_new_split(project):
    before = project.tables()[MODELS]
    project.remove("work", ".snakemake")
    jobs = project.run("--dry-run")
    assert (jobs["train"], jobs["measure_pairs"], jobs["run_cases"], jobs["write_report"]) == (
        2,
        1,
        1,
        1,
    )
    assert set(project.make("redraw")) == {"draw_study", "draw_summary", "write_report"}
    with project.config() as config:
        config["study"]["splits"].append("10/90")
    assert project.run()["train"] == 1
    assert project.tables()[MODELS].startswith(before)
    assert not project.run("--dry-run")
    assert project.run("--dry-run", "--forceall")["train"] == 3


@pytest.mark.parametrize(
    ("file", "added", "trained", "drawn"),
    [
        ("src/prebias/research/study/network.py", "CHANGED = 1", 2, 1),
        ("src/prebias/research/study/network.py", "# A comment.", 0, 0),
        ("workflow/scripts/train.py", "# A comment.", 0, 0),
        ("src/prebias/measures/neighbours.py", "CHANGED = 1", 0, 1),
        ("my {table}.csv", "0,0,0,a/b,l", 2, 1),
        ("my {table}.csv", "", 0, 0),
        ("src/prebias/report/style.py", "CHANGED = 1", 0, 1),
    ],
)
def test_only_changed_code_and_data_are_picked_up(project, file, added, trained, drawn):
    path = project.folder / file
    path.write_text(path.read_text() + added)
    jobs = project.run("--dry-run")
    assert (jobs["train"], jobs["draw_study"]) == (trained, drawn)


def test_a_changed_setting_is_picked_up_and_a_bad_one_stops_the_run(project):
    assert project.run("--dry-run", "--config", "study={seed: 1}")["train"] == 2
    with project.config() as config:
        config["study"]["splits"].append("60/30")
    assert not project.run(fails=True)
    assert "'60/30' sums to 90" in project.output
    assert "Traceback" not in project.output


def test_tables_do_not_depend_on_cores_or_shards(project, finished):
    with project.config() as config:
        config["study"]["shards"] = 2
    assert project.run("--dry-run")["train"] == 0
    project.remove("work", "results")
    assert project.run("analyse", "--cores", "1")["train"] == 4
    assert project.tables() == finished.tables()


def test_one_split_of_a_few_pairs_of_an_npz_with_its_own_test_rows(project):
    rng = np.random.default_rng(0)
    for name, rows in (("train", 600), ("test", 120)):
        labels = np.arange(rows) % 12
        np.savez(project.folder / name, x=rng.normal(labels[:, None], size=(rows, 4)), y=labels)
    with project.config() as config:
        entry = {
            "file": "train.npz",
            "test_file": "test.npz",
            "classes": [*range(1, 12)],
            "max_pairs": 2,
        }
        config["datasets"]["many"] = entry
        config["study"] |= {"datasets": ["many"], "splits": ["50/50"], "repeats": 1}
    project.run()
    assert "will train 2 models" in project.output
    about = json.loads((project.folder / "results/study/many/dataset.json").read_text())
    assert (len(about["classes"]), about["test_rows"], about["models"]) == (11, 110, 2)
    assert (
        read_csv(project.folder / "results/study/many/correlations.csv")["note"]
        .str.startswith("undefined")
        .all()
    )


def test_more_classes_and_other_models_leave_the_pairs_as_they_were(project):
    pairs = read_csv(project.folder / MODELS)
    (project.folder / "mine.py").write_text(
        "import keras\n"
        "def build(shape, classes):\n"
        "    return keras.Sequential([keras.layers.Dense(classes)])\n"
    )
    with project.config() as config:
        config["study"]["splits"].append("70/20/10")
        config["study"]["sets"] = 10
        config["study"]["compare"] = {
            "<b>%": {"kind": "mine.py:build"},
            "W": {"class_weights": True},
        }
    project.run()
    assert "will train 68 models" in project.output
    models, study = read_csv(project.folder / MODELS), (project.folder / MODELS).parent
    assert models["accuracy"][:24].tolist() == pairs["accuracy"].tolist()
    drawn = models[24:].astype({"forecast": float})
    assert set(drawn["shares"]) != {""} and len(drawn) == 20
    ranking = read_csv(study / "ranking.csv").set_index(["score", "measure"])
    assert ranking["pearson"]["accuracy", "forecast"] == pytest.approx(
        drawn["forecast"].corr(drawn["accuracy"]), abs=1e-5
    )

    def recall(table, split):
        return table.loc[table["split"] == split, "recall_minority"].mean()

    weighted = read_csv(study / "compared.csv").query("model == 'W'")
    found = read_csv(study / "weighting.csv").iloc[0]
    assert [found["minority_loss"], found["minority_gain"]] == pytest.approx(
        [
            recall(pairs, "50/50") - recall(pairs, "30/70"),
            recall(weighted, "30/70") - recall(pairs, "30/70"),
        ],
        abs=1e-4,
    )
    assert found["minority_gain"] > 0
    page = (project.folder / "results/report.html").read_text()
    assert "More than two classes" in page and "Other models" in page and "<b>" not in page
    assert r"<b>\%" in (project.folder / "results/tables.tex").read_text()

    with (project.folder / "mine.py").open("a") as file:
        file.write("CHANGED = 1")
    assert project.run("--dry-run")["train"] == 2


def test_the_demo_takes_a_further_config_file(project):
    project.use_default_config()
    (project.folder / "mine.yaml").write_text('study: {splits: ["50/50"]}')
    for option in ("--configfile mine.yaml", "--configfile=mine.yaml"):
        project.make("demo", f"ARGS={option} --dry-run")
        assert "will train 90 models (digits: 90)" in project.output


def test_the_workflow_as_a_module_of_another(project, finished):
    project.remove("results/audit", "work/runs")
    (project.folder / "outer").mkdir()
    (project.folder / "outer/Snakefile").write_text(
        "module prebias:\n"
        '    snakefile: "../Snakefile"\n'
        '    config: {"audit": {"alpha": 0.01}}\n'
        "use rule * from prebias as prebias_*\n"
    )
    jobs = project.run("--snakefile", "outer/Snakefile", "prebias_audit")
    assert set(jobs) == {"prebias_run_cases", "prebias_audit_table", "prebias_audit"}
    table = "results/audit/kardis.csv"
    before, after = (
        read_csv(each.folder / table)["log10_boost"][0] for each in (finished, project)
    )
    assert after - before == pytest.approx(np.log10(0.01 / 0.05))
