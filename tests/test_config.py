import os
import runpy
import shlex

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from snakemake.cli import parse_config
from support import DEFAULT, ROOT, SCRIPTS, merged, plan_of

from prebias import InputError
from prebias.research.pipeline.code import code_hash, used_files
from prebias.research.pipeline.config import check_config
from prebias.research.pipeline.fingerprints import slug
from prebias.research.pipeline.plan import Plan
from prebias.research.pipeline.scalars import read_as_meant
from prebias.research.replication.papers import KARDIS, STUDY, differences

SCHEMA = yaml.safe_load((ROOT / "workflow/schemas/config.schema.yaml").read_text())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=2)
    ),
    max_leaves=3,
)


def paths(value, path=()):
    for key, inner in value.items():
        yield (*path, key)
        if isinstance(inner, dict):
            yield from paths(inner, (*path, key))


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"splits": ["60/30"]}, "'60/30' sums to 90"),
        ({"splits": ["0/100"]}, "'0/100' leaves one class"),
        ({"splits": ["50/50", "50/50"]}, "'50/50' is repeated"),
        ({"splits": ["40/60", "60/40"]}, "'60/40' is repeated"),
        ({"splits": ["60/30/10", "10/30/60"]}, "'10/30/60' is repeated"),
        ({"splits": ["60/30/20"]}, "sums to 110"),
        ({"splits": ["random"]}, 'such as "random 5"'),
        ({"splits": ["random 1"]}, "at least two classes"),
        ({"model": {"kind": "liner"}}, "Did you mean 'linear'"),
        ({"compare": {"A": {"kind": "none.py:f"}}}, "compare.A.kind: none.py does not exist"),
        ({"splits": ["random 3"], "compare": {"A": {"dropout": 0}}}, "compared on pairs"),
        ({"splits": []}, "study.splits"),
        ({"datasets": ["minst"]}, "unknown name 'minst'. Did you mean 'mnist'"),
        ({"repeets": 3}, "Unknown key study.repeets. Did you mean 'repeats'"),
        ({"repeats": 0}, "study.repeats"),
        ({"model": {"dropout": 1}}, "study.model.dropout"),
    ],
)
def test_faults_are_named(study, message):
    with pytest.raises(InputError, match=message):
        check_config(merged({"study": study}), SCHEMA)


@given(st.integers(0, 120), st.integers(0, 120), st.booleans())
def test_a_split_passes_exactly_when_it_is_two_shares_of_100(first, second, complement):
    second = 100 - first if complement else second
    try:
        check_config(merged({"study": {"splits": [f"{first}/{second}"]}}), SCHEMA)
        assert first + second == 100 and 0 < first < 100
    except InputError as error:
        assert not (first + second == 100 and 0 < first < 100)
        assert f"{first}/{second}" in str(error)


@given(st.sampled_from(list(paths(DEFAULT))), VALUES)
def test_any_change_is_refused_clearly_or_can_be_planned(path, value):
    for key in reversed(path):
        value = {key: value}
    config = merged(value)
    try:
        check_config(config, SCHEMA)
    except InputError as error:
        assert "The config is not valid" in str(error)
    else:
        plan = Plan(config, SCRIPTS)
        assert all(plan.model_files(name, reuse=False) for name in plan.datasets)
        assert set(differences(plan.used_config())) == {STUDY, KARDIS}


@given(st.text(min_size=1), st.text(min_size=1))
def test_slugs_are_plain_and_distinct(first, second):
    assert slug(first).replace("-", "").replace("_", "").isalnum()
    assert (slug(first) == slug(second)) == (first == second)


def test_only_what_decides_a_model_is_in_its_recipe():
    def recipe(study):
        return plan_of({"study": study}).recipe("mnist")

    assert recipe({}) == recipe({"splits": ["10/90"], "shards": 9, "datasets": ["mnist"]})
    changes = [{}, {"seed": 1}, {"training_size": "majority"}, {"model": {"dropout": 0.3}}]
    assert len({recipe(change) for change in changes}) == len(changes)


def test_a_recipe_ignores_the_order_of_keys():
    resorted = yaml.safe_load(yaml.safe_dump(DEFAULT, sort_keys=True))
    assert list(resorted["sources"]["mnist"]["files"]) != list(DEFAULT["sources"]["mnist"]["files"])
    first, second = Plan(resorted, SCRIPTS), Plan(DEFAULT, SCRIPTS)
    assert first.recipe("mnist") == second.recipe("mnist")
    assert repr(first.content("mnist")) == repr(second.content("mnist"))


def test_code_is_hashed_by_its_meaning(tmp_path):
    def source_hash(source):
        (script := tmp_path / f"{slug(source)}.py").write_text(source)
        return code_hash(script)

    plain = "def f(x):\n    return g(x, 'a', 1000)\n"
    dressed = '''"""A module."""

def f(x):
    """Doc."""
    # Why.
    return g(
        x, "a", 1_000,
    )
'''
    assert source_hash(plain) == source_hash(dressed)
    for old, new in (("1000", "1000.0"), ("1000", "'1000'"), ("'a'", "'b'"), ("g(x", "g(-x")):
        assert source_hash(plain) != source_hash(plain.replace(old, new))


@pytest.mark.parametrize("given_as", ["own", "own/cat/a.png"])
def test_a_recipe_follows_a_dataset_s_content_and_not_its_date(tmp_path, given_as):
    (file := tmp_path / "own/cat/a.png").parent.mkdir(parents=True)
    file.write_text("one")
    config = merged({"datasets": {"own": {"file": str(tmp_path / given_as)}}})
    before = Plan(config, SCRIPTS).recipe("own")
    os.utime(file, (1, 1))
    (file.parent / ".DS_Store").touch()
    assert Plan(config, SCRIPTS).recipe("own") == before
    file.write_text("two")
    os.utime(file, (1, 1))
    assert Plan(config, SCRIPTS).recipe("own") != before


def test_a_script_s_code_is_all_that_it_imports_or_names():
    def used(rule):
        return {path.name for path in used_files(SCRIPTS / f"{rule}.py")}

    assert {"forecast.py", "neighbours.py", "seeds.py"} <= used("measure_pairs")
    assert {"network.py", "splits.py"} <= used("train")  # One is imported as a module.
    assert "images.py" in used("prepare_dataset")  # It is imported inside a function.
    assert "published.csv" in used("analyse")
    assert "templates" in used("write_report")
    assert not {"forecast.py", "style.py", "published.csv"} & used("train")


def test_the_default_config_is_the_papers_and_the_others_are_not():
    assert differences(plan_of({}).used_config()) == {STUDY: [], KARDIS: []}
    for name in ("demo", "sensitivity", "multiclass", "models"):
        plan = plan_of(yaml.safe_load((ROOT / f"config/{name}.yaml").read_text()))
        check_config(plan.config, SCHEMA)
        assert all(differences(plan.used_config()).values())


def test_the_paper_s_cases_come_with_the_paper_s_data_or_when_asked_for():
    assert len(plan_of({"study": {"datasets": ["mnist", "digits"]}}).cases) == 5
    assert len(plan_of({"study": {"datasets": []}}).cases) == 5
    own = {"study": {"datasets": ["digits"]}}
    assert not plan_of(own).cases and not plan_of(own).downloads()
    assert list(plan_of(own | {"audit": {"cases": ["adult"]}}).cases) == ["adult"]


def test_classes_takes_the_names_in_class_names():
    def prepared(classes):
        entry = {"fashion-mnist": {"classes": classes}}
        return plan_of({"datasets": entry}).prepared("fashion-mnist")

    assert prepared(["Shirt", "Coat", 0]) == prepared([0, 4, 6]) != prepared([0, 4, 7])


def test_a_cluster_shards_the_training_unless_the_config_says_how():
    def jobs(study, cluster):
        return len(plan_of({"study": study}).model_files("mnist", reuse=False, cluster=cluster))

    assert (jobs({}, False), jobs({"seed": 1}, True), jobs({"shards": 2}, True)) == (6, 54, 12)


def test_the_conda_environment_is_found_from_any_folder(monkeypatch):
    monkeypatch.setenv("PREBIAS_CHECKOUT", str(ROOT))
    files = [ROOT / "workflow/envs/prebias.yaml", ROOT / "environment.yml"]
    environments = [yaml.safe_load(file.read_text()) for file in files]
    assert [each["channels"] for each in environments] == [["conda-forge"]] * 2
    lines = environments[0]["dependencies"][-1]["pip"]
    paths = [shlex.split(os.path.expandvars(line))[1] for line in lines]
    assert paths == [str(ROOT / "requirements.lock"), str(ROOT)]


def test_nested_values_from_the_command_line_get_their_types():
    table = "{file: t, merge_twins: true, bins: {a: 4, b: [30, 5e1]}, reference: 01}"
    entries = [
        f"audit={{tables: {{t: {table}}}, alpha: 1e-2, cases: null}}",
        "study={shards: 2, model: {dropout: 0}}",
        "cases={adult: {counts: [1, 2]}}",
        "datasets={vehicle: {source: null}}",
    ]
    config = merged(parse_config(entries))
    read_as_meant(config, SCHEMA, [ROOT / "config/config.yaml"])
    expected = {
        "file": "t",
        "merge_twins": True,
        "bins": {"a": 4, "b": [30, 50]},
        "reference": "01",
    }
    assert config["audit"] == DEFAULT["audit"] | {"tables": {"t": expected}, "alpha": 0.01}
    assert (config["study"]["shards"], config["study"]["model"]["dropout"]) == (2, 0)
    assert config["cases"]["adult"]["counts"] == [1, 2]
    assert config["datasets"]["vehicle"]["source"] is None


@pytest.mark.parametrize(
    ("version", "system", "machine", "message"),
    [
        ("3.13", "Linux", "x86_64", "needs Python 3.14"),
        ("3.15", "Darwin", "arm64", "this is 3.15. Name another"),
        ("3.14", "Darwin", "x86_64", "Apple silicon"),
        ("3.14", "Linux", "aarch64", None),
    ],
)
def test_set_up_names_what_will_work(version, system, machine, message):
    fault = runpy.run_path(ROOT / "workflow/check_python.py")["fault"](version, system, machine)
    assert message in fault if message else not fault


def test_names_in_a_config_are_taken_as_typed(tmp_path):
    (path := tmp_path / "mine.yaml").write_text(
        """
audit:
  tables:
    2020: {file: t, reference: No, expected: {yes: 0.5, no: 0.5}, merge_twins: yes}
    b: {file: t, reference: [01001, 1.10, 12:30], missing: [-999]}
"""
    )
    config = merged(yaml.safe_load(path.read_text()) | {"study": {"seed": "3"}})
    read_as_meant(config, SCHEMA, [path, ROOT / "config/config.yaml"])
    assert config["audit"]["tables"] == {
        "2020": {
            "file": "t",
            "reference": "No",
            "expected": {"yes": 0.5, "no": 0.5},
            "merge_twins": True,
        },
        "b": {"file": "t", "reference": ["01001", "1.10", "12:30"], "missing": ["-999"]},
    }
    assert config["study"] == DEFAULT["study"] | {"seed": 3}
