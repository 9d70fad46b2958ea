"""What each column is taken to be, and which rows are no records."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

from prebias import InputError, audit, screen
from prebias.columns.kinds import decide
from prebias.columns.numbers import parse_numbers
from prebias.reading.cells import encode
from prebias.reading.options import Reading
from prebias.stats.independence import within_lumps

GY = {"outcome": "y", "group": "g"}


@pytest.fixture
def csv(tmp_path):
    """Write lines under a header. A line may come with how often it occurs."""

    def write(header, lines, name="t.csv"):
        counts = lines if isinstance(lines, dict) else None
        lines = [line for line in lines for _ in range(counts[line] if counts else 1)]
        (tmp_path / name).write_text("\n".join([header, *lines]) + "\n")
        return tmp_path / name

    return write


def groups(result):
    return {name for f in result.findings for name in (f.group, f.reference)}


def recalls(result):
    return {each.name: each.forecast_recall for each in result.classes}


def said(result):
    return " ".join(map(str, result.ledger))


def kind(name, values, **reading):
    cells = encode(pa.array(values))
    return decide(name, cells, np.bincount(cells.codes), Reading(**reading)).kind


@pytest.mark.parametrize("header", ["Minority,Approved", "minority,approved"])
def test_values_spelt_like_their_headers_are_rows(csv, header):
    lines = {f"{g},{y}": 100 for g in ("minority", "majority") for y in ("approved", "denied")}
    result = audit(csv(header, lines), outcome="Approved", group="Minority")
    assert (result.rows, result.ledger, result.findings[0].log10_p) == (400, [], pytest.approx(0))


def test_a_repeated_header_is_told_from_a_row_by_the_whole_row(csv):
    lines = {"a,y,1": 5, "a,n,2": 5, "b,y,1": 5, "g,y,x": 1, "b,n,2": 5}
    result = audit(csv("g,y,x", lines), **GY)
    assert (result.rows, result.ledger[0].first_rows) == (20, [15])
    assert screen(csv("g,y,x", lines), "y").ledger[0] == result.ledger[0]
    assert "g" in groups(audit(csv("g,y,x", lines | {"g,y,x": 0, "g,y,1": 3}), **GY))


COUNTS = ["M,y,300", "M,n,200", "F,y,260", "F,n,240"]


@pytest.mark.parametrize(
    "totals",
    [
        ["Total,y,560", "Total,n,440"],
        ["All,y,560", "All,n,440", "M,All,500", "F,All,500", "All,All,1000"],
        ["M Total,,500", "F Total,,500", "Grand Total,,1000"],
    ],
)
def test_totals_are_left_out_and_named(csv, totals):
    result = audit(csv("g,y,n", COUNTS + totals), weight="n", **GY)
    assert (groups(result), result.rows) == ({"F", "M"}, 1000)
    p = stats.fisher_exact([[300, 200], [260, 240]]).pvalue
    assert 10 ** result.findings[0].log10_p == pytest.approx(p)
    assert "otal" in said(result)


def test_totals_in_a_column_that_is_not_audited(berkeley):
    totals = berkeley.groupby(["gender", "decision"], as_index=False)["applicants"].sum()
    table = pd.concat([berkeley, totals.assign(department="Total")])
    options = {"outcome": "decision", "group": "gender", "weight": "applicants"}
    assert audit(table, **options) == audit(berkeley, **options)
    assert audit(table, where="department=Total", **options).rows == 4526


def test_a_total_that_is_no_sum_is_a_group_or_a_question(csv):
    assert "Total" in groups(
        audit(csv("g,y,n", [*COUNTS, "Total,y,9", "Total,n,4"]), weight="n", **GY)
    )
    path = csv("g,y,n", [*COUNTS, "Total,y,600", "Total,n,500"])
    with pytest.raises(InputError, match="where='g!=Total'"):
        audit(path, weight="n", **GY)
    assert audit(path, weight="n", where="g!=Total", **GY).rows == 1000
    assert audit(path, weight="n", types={"g": "word"}, **GY).rows == 2100


def test_a_row_of_sums_under_single_records(csv):
    result = audit(csv("g,y", {"a,1": 9, "a,0": 5, "b,1": 4, "b,0": 7, "Total,13": 1}), **GY)
    assert (groups(result), result.ledger[0].first_rows) == ({"a", "b"}, [25])


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [(0, 1, "NA"), ("High", "Low", "N/A"), ("High", "Low", "NA"), ("no", "yes", "?"), (0, 1, -99)],
)
def test_words_for_missing_are_no_outcome(csv, first, second, word):
    lines = {f"A,{first}": 100, f"A,{second}": 100, f"B,{first}": 50, f"B,{second}": 50}
    result = audit(csv("g,y", lines | {f"B,{word}": 100}), **GY)
    assert (result.rows, result.missing["y"], result.flagged) == (300, 100, False)
    assert "'B' in g has more missing y" in said(result)
    even = audit(csv("g,y", lines | {f"A,{word}": 20, f"B,{word}": 10}), **GY)
    assert "more missing" not in said(even)


def test_a_run_of_nines_is_no_pay():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"g": rng.choice(["F", "M"], 4000), "y": rng.normal(5e4, 9e3, 4000)})
    table.loc[(table.g == "F") & (rng.random(4000) < 0.15), "y"] = -999
    result = audit(table, **GY)
    assert result == audit(table.replace(-999, np.nan), **GY)
    assert result.missing["y"] == (table.y == -999).sum()
    assert audit(table, types={"y": "number"}, **GY).missing["y"] == 0


@pytest.mark.parametrize(
    "values", [[19, 49, 199, 999], [-1, 0, 1], [*range(1, 100)], [-9, -5, 0, 7]]
)
def test_nines_that_fit_in_are_numbers(values):
    assert not audit({"g": values * 4, "y": [0, 0, 1, 1] * len(values)}, **GY).missing["g"]


@pytest.mark.parametrize(("values", "outcomes"), [("T F TRUE FALSE", 2), ("T F N", 3)])
def test_t_and_f_are_truths_only_among_truths(values, outcomes):
    table = pd.DataFrame([(g, y) for g in "ab" for y in values.split()], columns=["g", "y"])
    assert len(audit(table, outcome="y", group="g").findings[0].counts) == outcomes


def test_true_and_1_are_one_outcome(csv):
    result = audit(csv("g,y", dict.fromkeys(["A,True", "A,False", "B,1", "B,0"], 50)), **GY)
    assert (len(result.findings[0].counts), result.flagged) == (2, False)
    assert [(entry.action, entry.cells) for entry in result.ledger] == [("merged", 100)]


@pytest.mark.parametrize(("name", "form"), [("g", "{:05}"), ("g", "4{:04}"), ("zip", "{}")])
def test_postcodes_are_not_binned(csv, name, form):
    yes = [30, 56, 4, 30] * 4
    lines = {
        f"{form.format(1001 + 37 * index)},{y}": count if y else 60 - count
        for index, count in enumerate(yes)
        for y in (0, 1)
    }
    result = audit(csv(f"{name},y", lines), outcome="y", group=name)
    assert (sum(f.flagged for f in result.findings), len(result.findings)) == (8, 15)
    assert "codes" in said(result)


def test_numbered_classes_are_not_binned_where_that_hides_their_gap(csv):
    lines = {f"{g},{y}": 20 if (y % 2) == (g == "A") else 2 for g in "AB" for y in range(1, 17)}
    result = audit(csv("g,y", lines), **GY)
    assert (result.flagged, len(result.findings[0].counts)) == (True, 16)


def test_a_quantity_is_binned_whether_or_not_it_matters():
    rng = np.random.default_rng(0)
    age = rng.integers(18, 80, 200_000)
    for chance in (0.5, age / 100, ((age - 49) / 40) ** 2):
        assert len(groups(audit({"g": age, "y": rng.random(len(age)) < chance}, **GY))) == 4


def test_lumps_against_scipy():
    table = np.random.default_rng(0).integers(5, 50, (6, 3))
    parts = [stats.chi2_contingency(part) for part in (table[:2], table[2:])]
    statistic, freedom = (sum(part[index] for part in parts) for index in (0, 2))
    assert within_lumps(table, np.array([0, 0, 1, 1, 1, 1])) == pytest.approx(
        (statistic - freedom, stats.chi2.sf(statistic, freedom))
    )


def test_codes_that_differ_in_their_last_zeros_stay_apart(csv):
    path = csv("g,y,n", [f"{g},{y},50" for g in ("250.0", "250.00", "401.9") for y in "yn"])
    assert groups(audit(path, weight="n", **GY)) == {"250.0", "250.00", "401.9"}
    assert audit(path, weight="n", where="g!=250.0", **GY).rows == 200
    assert groups(audit(csv("g,y", {"1,a": 9, "1.0,b": 9, "2.0,a": 9}), **GY)) == {"1", "2"}


def test_rare_spellings_of_one_number_are_joined_in_the_open(csv):
    result = audit(
        csv("g,y", ["1.0,a", "1.0,b", "1.00,a", "2.0,a", "2.0,b"]), outcome="y", group="g"
    )
    assert (result.findings[0].group, result.findings[0].reference) == ("2", "1")
    assert "counted '1.00' as '1.0' (1)" in said(result)


def test_long_numbers_are_never_rounded_into_one(csv):
    codes = [10**17 + 1, 10**17 + 2]
    for table in (
        csv("g,y", {f"{g},{y}": 3 for g in codes for y in "ab"}),
        {"g": codes * 2, "y": list("aabb")},
    ):
        assert groups(audit(table, **GY)) == set(map(str, codes))


def test_letter_case_counts_where_it_means_something():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"g": rng.choice(["AA", "Aa", "aa"], 600), "x": rng.normal(size=600)})
    table["y"] = (table.g == "aa") ^ (rng.random(600) < 0.05)
    assert min(recalls(screen(table, "y")).values()) > 0.85
    for ask in (lambda: audit(table, **GY), lambda: screen(table, "g")):
        with pytest.raises(InputError, match=r"types={'g': 'code'}"):
            ask()
    assert groups(audit(table, types={"g": "code"}, **GY)) == {"AA", "Aa", "aa"}
    assert set(recalls(screen(table[["x"]], table.g.to_numpy(str)))) == {"AA", "Aa", "aa"}


@pytest.mark.parametrize("spellings", [["NY", "ny", "CA"], ["M", "m", "F"], ["Low", "low", "High"]])
def test_letter_case_folds_where_it_changes_nothing(spellings):
    assert len(groups(audit({"g": spellings * 60, "y": [0, 1] * 90}, **GY))) == 2


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (
            ["1,234.5", "7", "$3", "(2)", "12,34,567", "1'234", "5 %"],
            [1234.5, 7, 3, -2, 1234567, 1234, 5],
        ),
        (["1.234,5", "−0,5", "1 000", "3,5 €"], [1234.5, -0.5, 1000, 3.5]),
        (["1e3", "5'11", "10 20", "1-2", "3 4"], [1000, *[math.nan] * 4]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    assert parse_numbers(pa.array(cells), None).values == pytest.approx(values, nan_ok=True)


def test_an_ambiguous_number_is_never_guessed():
    table = {"g": list("ab") * 20, "y": [0, 0, 1, 1] * 10, "x": ["1,234", "12"] * 20}
    with pytest.raises(InputError, match=r"decimal='.'"):
        audit(table, where="x>5", **GY)
    table["x"] = ["1,234"] * 8 + ["12"] * 32
    assert [audit(table, where="x>5", decimal=mark, **GY).rows for mark in ".,"] == [40, 32]


def test_float32_is_compared_as_float32():
    table = pd.DataFrame({"s": np.float32([0.6, 0.7, 0.7, 0.8] * 2), "g": list("aaaabbbb")})
    table["y"] = [0, 1] * 4
    assert [audit(table, where=f"s{sign}0.7", **GY).rows for sign in (">=", "=", "<=")] == [6, 4, 6]
    edged = audit(table, outcome="y", group="s", bins={"s": [0.6]})
    assert groups(edged) == {"s ≤ 0.6", "s > 0.6"}


def test_a_category_of_integers_is_no_quantity(tmp_path):
    table = pd.DataFrame({"g": pd.Categorical([*range(20)] * 6), "y": [0, 0, 1] * 40})
    table.to_parquet(tmp_path / "t.parquet")
    for source in (table, tmp_path / "t.parquet"):
        assert len(groups(audit(source, **GY))) == 20
        assert screen(source, "y").features == 20


def test_a_mask_marks_missing_values():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400)
    features = np.ma.array(rng.normal(size=(400, 2)), mask=False)
    features[:, 0] = np.ma.array(labels * 99.0, mask=True)
    features.data[:, 0] = labels * 99.0
    assert screen(features, labels) == screen(features.filled(np.nan), labels)
    assert screen(features, np.ma.array(labels, mask=np.arange(400) < 7)).rows == 393


def test_a_word_among_numbers_is_asked_about():
    rng = np.random.default_rng(0)
    table = {"x": [*rng.normal(size=90).round(3).astype(str), *["Exempt"] * 10], "y": [0, 1] * 50}
    with pytest.raises(InputError, match="missing='Exempt'"):
        screen(table | {"z": rng.random(100)}, "y")
    assert audit(table, outcome="y", group="x", missing="exempt").missing["x"] == 10
    assert audit(table, outcome="y", group="x", where="x!=Exempt").filtered_out == 10
    assert "'Exmpt'" in said(audit(table, outcome="y", group="x", missing=["Exempt", "Exmpt"]))


def test_a_top_code_is_in_the_top_bin():
    table = {"g": [*map(str, range(50, 90)), "90+"] * 6, "y": [0, 1] * 123}
    result = audit(table, bins={"g": [70, 90]}, **GY)
    assert {f.group: sum(f.counts.values()) for f in result.findings}["g > 90"] == 6
    assert groups(audit({"g": ["1", "2", "2+"] * 2, "y": [0, 1] * 3}, **GY)) == {"1", "2", "2+"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda days: days,
        lambda days: days.date,
        lambda days: days.tz_localize("Asia/Tokyo"),
        lambda days: days.strftime("%Y-%m-%d"),
        lambda days: days.strftime("%d/%m/%Y"),
        lambda days: days.strftime("%Y-%m-%dT%H:%M:%S+09:00"),
    ],
)
def test_dates_in_conditions(saved):
    days = pd.date_range("2024-01-01 06:00", periods=200)
    table = pd.DataFrame({"day": saved(days), "g": list("ab") * 100, "y": [0, 0, 1, 1] * 50})
    signs = (">=", ">", "<=", "!=")
    rows = [audit(table, where=f"day{sign}2024-03-01", **GY).rows for sign in signs]
    assert rows == [140, 139, 61, 199]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("x", range(100), "ID"),
        ("EmployeeNumber", range(0, 700, 7), "ID"),
        ("patient_id", [*range(0, 700, 7)] * 2, "unit"),
        ("x", [f"P{i}" for i in range(100)], "ID"),
        ("x", [f"it was the {i}th time" for i in range(100)], "text"),
        ("income", range(20_003, 90_000, 701), "number"),
        ("salary", [*range(30_000, 90_000, 2500)] * 9, "number"),
        ("year", [*range(1990, 2020)] * 9, "number"),
        ("lines_of_code", [*range(3, 90, 3)] * 9, "number"),
        ("x", ["V45.1", *(f"{i}.1" for i in range(30))] * 9, "word"),
        ("x", ["2024-01-01", "NA"], "date"),
    ],
)
def test_kinds(name, values, expected):
    assert kind(name, list(values)) == expected
    assert kind(name, list(values), types={name: "code"}) == "code"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_saved_index_is_no_feature(tmp_path, suffix):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(900, 2)), columns=["a", "b"])
    table = table.assign(y=table.index >= 450).sample(300, random_state=0)
    getattr(table, f"to_{suffix}")(path := tmp_path / f"t.{suffix}")
    assert recalls(screen(path, "y")) == recalls(screen(table, "y"))


def test_people_with_their_own_ids_are_no_duplicates():
    rng = np.random.default_rng(0)
    counts = rng.poisson(3, (500, 4)) * (rng.random((500, 1)) < 0.3)
    table = pd.DataFrame(counts).assign(y=counts[:, 0] + counts[:, 1] > 5)
    assert screen(table.assign(id=[f"C{i}" for i in range(500)]), "y").rows == 500


def test_limits_are_named():
    for role, count in (("outcome", 51), ("group", 1001)):
        table = {"a": [f"v{i}" for i in range(count)] * 2, "b": [0] * count + [1] * count}
        with pytest.raises(InputError, match=f"too many values.*limit is {count - 1:,} {role}"):
            audit(table, **{"group": "b", "outcome": "b", role: "a"})
    for labels in (np.arange(8004) % 2001, np.char.add("c", (np.arange(4002) % 2001).astype(str))):
        with pytest.raises(InputError, match=r"too many classes.*limit is 2,000 classes"):
            screen(np.zeros((len(labels), 1)), labels)
