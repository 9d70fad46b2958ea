"""The library as someone in a notebook meets it."""

import dataclasses
import inspect
import json
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest

import prebias
from prebias import InputError, audit, kardis_test, screen
from prebias.report.terminal import plain


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    g = rng.choice(["<script>", r"$\bad$", "c"], 600)
    y = rng.random(600) < np.where(g == "c", 0.2, 0.7)
    return pd.DataFrame({"g": g, "age": rng.integers(18, 80, 600), "x": rng.normal(y), "y": y})


@pytest.fixture(params=["audit", "screen", "one class"])
def result(request, table):
    table.loc[3, "g"] = None
    if request.param == "audit":
        return audit(table, outcome="y", group=["g", "age"])
    return screen(
        table
        if request.param == "screen"
        else table[table.g != r"$\bad$"].replace("c", "<script>"),
        "g",
    )


def test_the_package_lists_its_names():
    assert {"audit", "screen", "kardis_test", "Audit", "Screening"} <= set(dir(prebias))
    assert all(getattr(prebias, name) for name in dir(prebias))
    assert prebias.__version__ == version("prebias")


@pytest.mark.parametrize("function", [audit, screen, kardis_test])
def test_every_parameter_is_documented_and_typed(function):
    for name, parameter in inspect.signature(function).parameters.items():
        assert f"\n{name} : " in inspect.getdoc(function)
        assert str(parameter.annotation) not in ("typing.Any", str(inspect.Parameter.empty))


def test_a_result_shows_itself(result, tmp_path):
    assert isinstance(result, prebias.Audit | prebias.Screening)
    assert str(result) == repr(result) and len(repr(result)) < 300
    result.report(tmp_path / "r.html")
    for html in (result._repr_html_(), (tmp_path / "r.html").read_text("utf-8")):
        assert "&lt;script&gt;" in html and "<script" not in html
        assert result.ledger[0].fact in html
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"must end in .html"):
        result.report(tmp_path / "data.csv")


def test_the_fields_are_plain_data(result):
    assert json.loads(json.dumps(dataclasses.asdict(result))).keys() == plain(result).keys()


def test_frames(table):
    frame = audit(table, outcome="y", group="g", reference="c").to_frame().set_index("group")
    shares = table.groupby("g").y.mean()
    assert frame.gap.to_dict() == pytest.approx((shares - shares["c"]).drop("c").to_dict())
    assert frame.flagged.all()
    frame = screen(table, "g").to_frame()
    assert frame.set_index("name").rows.to_dict() == table.g.value_counts().to_dict()
    assert frame.forecast_recall.is_monotonic_increasing


def test_numpy_values_work_wherever_python_s_do(table):
    table = table.rename(columns={"age": 7})
    ours = audit(
        table,
        outcome=np.str_("y"),
        group=np.array([7]),
        bins={np.int64(7): np.int64(3)},
        alpha=np.float32(0.05),
        where=np.array(["x>-1"]),
        missing=np.int64(18),
        merge_twins=np.True_,
    )
    plainly = audit(
        table, outcome="y", group=7, bins={7: 3}, where="x>-1", missing=18, merge_twins=True
    )
    assert json.dumps(plain(ours)) == json.dumps(plain(plainly))
    edges = [audit(table, outcome="y", group=7, bins={7: f([30, 50])}) for f in (np.array, list)]
    assert edges[0] == edges[1]
    assert audit(table, outcome="g", group="y", reference=np.False_).findings[0].group == "True"
    assert screen(table, np.str_("y"), ignore=np.array([7])) == screen(table, "y", ignore=7)
    kardis = kardis_test(np.array([7, 2, 1]), np.ones(3, "f4"), alpha=np.float32(0.5))
    assert kardis == kardis_test([7, 2, 1], [1, 1, 1], alpha=0.5) and kardis.rejected is False


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda t: screen(t), "`labels`"),
        (lambda t: screen(t[["x"]].to_numpy(), t.y, ignore="x"), "`ignore`"),
        (lambda t: audit(t, outcome="y", group="g", sheet="One"), "`sheet`"),
        (lambda t: audit(t, outcome=["y", "x"], group="g"), "`outcome`"),
        (lambda t: audit(t, outcome="y", group="g", types={"x": "code"}), "`types`"),
        (lambda t: audit(t, outcome="y", group="age", bins={"age": 2.5}), "`bins`"),
        (lambda t: audit(t.assign(id=t.index), outcome="y", group="id"), "bins={'id': 4}"),
    ],
)
def test_an_error_names_the_argument_and_not_the_flag(table, call, argument):
    with pytest.raises(InputError, match=argument) as raised:
        call(table)
    assert "--" not in str(raised.value)
