import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from prebias import InputError, audit, kardis_test
from prebias.auditing.relabel import relabelled
from prebias.research.checks.audit import calibration_rows


def counted(**groups):
    rows = [(g, f"o{o}", n) for g, counts in groups.items() for o, n in enumerate(counts)]
    return pd.DataFrame(rows, columns=["group", "outcome", "n"])


def run(table, **options):
    return audit(table, **{"outcome": "outcome", "group": "group", "weight": "n"} | options)


def test_berkeley_pooled_and_within(berkeley):
    options = {"outcome": "decision", "group": "gender", "weight": "applicants"}
    (pooled,) = audit(berkeley, **options).findings
    assert (pooled.group, pooled.reference, pooled.flagged) == ("female", "male", True)
    assert (pooled.rates[0].share, pooled.rates[0].reference_share) == pytest.approx(
        (0.304, 0.445), abs=1e-3
    )
    assert 10**pooled.log10_p == pytest.approx(
        stats.fisher_exact([[557, 1278], [1198, 1493]]).pvalue
    )
    kardis = kardis_test([557, 1278], [1198, 1493])
    assert (pooled.log10_kappa, pooled.log10_boost) == (kardis.log10_kappa, kardis.log10_boost)
    assert tuple(pooled.closest_plausible.values()) == kardis.closest_plausible

    (within,) = audit(berkeley, within="department", **options).findings
    assert (within.flagged, within.reversal) == (False, True)
    assert within.gaps_within["admitted"] > 0
    assert [(s.stratum, s.rates[0].gap > 0) for s in within.strata if s.flagged] == [("A", True)]


def test_a_real_gap_within_strata_is_flagged_and_no_reversal():
    table = pd.concat(
        [
            counted(a=[300, 100], b=[60, 40]).assign(s=1),
            counted(a=[100, 300], b=[10, 90]).assign(s=2),
        ]
    )
    (finding,) = run(table, within="s").findings
    assert (finding.flagged, finding.reversal) == (True, False)
    assert 0 < finding.labels_to_change < 30


def test_groups_that_share_no_stratum_cannot_be_judged():
    table = pd.concat([counted(a=[300, 100]).assign(s=1), counted(b=[10, 290]).assign(s=2)])
    assert run(table, within="s").findings[0].verdict == "too small to judge"


def test_an_outcome_that_one_group_lacks_still_counts():
    (finding,) = run(counted(a=[50, 50], b=[100, 0]), reference="b").findings
    assert (finding.total_variation, finding.rates[1].ratio) == (0.5, None)
    assert finding.flagged
    assert finding.log10_kappa == -math.inf


def test_three_outcomes_are_compared_whole():
    (finding,) = run(counted(a=[400, 400, 200], b=[100, 300, 100])).findings
    assert finding.flagged
    assert finding.counts == {"o0": 100, "o1": 300, "o2": 100}
    assert finding.total_variation == pytest.approx(0.2)


def test_the_same_gap_at_two_sizes():
    small, large = (run(counted(a=[9 * k, 6 * k], b=[6 * k, 9 * k])).findings[0] for k in (1, 1000))
    assert small.total_variation == pytest.approx(large.total_variation)
    assert (
        small.rates[0].ratio_low
        < large.rates[0].ratio_low
        < large.rates[0].ratio_high
        < small.rates[0].ratio_high
    )
    assert (small.verdict, large.verdict) == ("too small to judge", "flagged")


def test_a_small_reference_raises_no_false_alarm():
    assert kardis_test([550, 1100, 3350], [5, 5, 20]).rejected
    assert not run(counted(a=[550, 1100, 3350], b=[5, 5, 20]), reference="b").flagged


@settings(max_examples=40)
@given(st.lists(st.integers(1, 200), min_size=6, max_size=6))
def test_labels_to_change_is_the_fewest_that_clear_the_flag(counts):
    groups = {"a": counts[:2], "b": counts[2:4], "c": counts[4:]}
    for finding in run(counted(**groups), reference="a").findings:
        assert (finding.labels_to_change is not None) == finding.flagged
        if finding.flagged:
            step = np.array([-1, 1]) * int(np.sign(finding.rates[0].gap))
            for moves in (finding.labels_to_change - 1, finding.labels_to_change):
                changed = groups | {finding.group: groups[finding.group] + moves * step}
                again = {f.group: f for f in run(counted(**changed), reference="a").findings}
                assert again[finding.group].flagged == (moves < finding.labels_to_change)


def test_intersections_and_named_references():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": rng.choice(["p", "q"], 4000), "y": rng.choice(["r", "s"], 4000, p=[0.6, 0.4])}
    )
    table["hired"] = rng.random(4000) < np.where((table.x == "p") == (table.y == "r"), 0.7, 0.3)
    findings = audit(table, outcome="hired", group=["x", "y"], reference=["x=q", "s"]).findings
    assert {(f.group, f.reference) for f in findings} == {
        ("p", "q"),
        ("r", "s"),
        ("p & r", "q & s"),
        ("p & s", "q & s"),
        ("q & r", "q & s"),
    }
    assert {f.group for f in findings[:2] if f.flagged} == {"p & s", "q & r"}


def test_numeric_groups_are_binned_and_it_is_said():
    rng = np.random.default_rng(0)
    for values in (rng.integers(18, 80, 9000), rng.normal(50, 10, 9000)):
        table = pd.DataFrame({"age": values, "y": rng.integers(2, size=9000)})
        result = audit(table, outcome="y", group="age")
        sizes = [sum(f.counts.values()) for f in result.findings]
        sizes.append(sum(result.findings[0].reference_counts.values()))
        assert sorted(sizes) == sorted(pd.qcut(values, 4).value_counts())
        assert "quartiles" in result.notes[0]
        edged = audit(table, outcome="y", group="age", bins={"age": [30, 65]})
        young = next(f for f in edged.findings if f.group == "age ≤ 30")
        assert sum(young.counts.values()) == (values <= 30).sum()


def test_columns_as_pandas_makes_them():
    table = pd.DataFrame(
        {"g": pd.cut([1, 1, 1, 9, 9], [0, 5, 10]), "y": [True, False, True, False, False]}
    )
    result = audit(
        table, outcome="y", group=table.columns[:1], expected=pd.Series({True: 0.5, False: 0.5})
    )
    assert {f.group: f.counts for f in result.findings} == {
        "(5, 10]": {"False": 2, "True": 0},
        "all rows": {"True": 2, "False": 3},
    }


def test_changing_that_many_labels_clears_a_simulated_flag():
    group, reference = np.array([900, 500, 700, 400, 500]), np.array([1200] * 5)
    (finding,) = run(counted(a=reference, b=group)).findings
    for share, flagged in ((0.9, True), (1, False)):
        changed = relabelled(group, reference / 6000, int(share * finding.labels_to_change))
        assert abs(changed - group).sum() == 2 * int(share * finding.labels_to_change)
        assert run(counted(a=reference, b=changed)).flagged == flagged


def test_empty_cells_are_left_out_and_counted():
    table = {"g": ["a", "a", "b", "b", None, " ", "a"], "y": [1, 0, 1, 0, 1, 1, math.nan]}
    result = audit(table, outcome="y", group="g")
    assert result.missing == {"y": 1, "g": 2}
    assert result.findings[0].reference_counts == {"0": 1, "1": 1}


def test_case_and_spaces_fold_and_near_twins_are_named():
    table = {"g": ["Male", "male ", "Male", "Female"], "y": [">50K", ">50K.", "<=50K", "<=50K"]}
    result = audit(table, outcome="y", group="g")
    assert result.findings[0].reference_counts == {"<=50K": 1, ">50K": 1, ">50K.": 1}
    assert ["'>50K' and '>50K.'" in note for note in result.notes] == [True]
    merged = audit(table, outcome="y", group="g", merge_twins=True)
    assert merged.findings[0].reference_counts == {"<=50K": 1, ">50K": 2}


@pytest.mark.parametrize("shares", [(0.5, 0.5 + 1e-12), (50, 50)])
def test_expected_shares(berkeley, shares):
    expected = dict(zip(("Female", "male"), shares, strict=True))
    (finding,) = audit(berkeley, group="gender", weight="applicants", expected=expected).findings
    assert 10**finding.log10_p == pytest.approx(stats.binomtest(1835, 4526).pvalue, rel=1e-5)
    assert finding.flagged


def test_where(berkeley):
    options = {"outcome": "decision", "group": "gender", "weight": "applicants"}
    assert audit(berkeley, where="department=a", **options).rows == 933
    result = audit(berkeley, where=["department!~F", "applicants>=100"], **options)
    assert result.rows == berkeley.query("department != 'F' and applicants >= 100").applicants.sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "gendr"}, "Did you mean 'gender'"),
        ({"reference": "mal"}, "Did you mean 'male'"),
        ({"where": "department=Z"}, "No row has 'Z'"),
        ({"where": "department>3"}, "needs numbers"),
        ({"where": "gender=male"}, "undefined.*only 'male'"),
        ({"group": "decision"}, "named twice"),
        ({"weight": "department"}, "not a number"),
        ({"alpha": 5}, "alpha"),
        ({"expected": {"male": 0.4, "female": 0.4}}, "sum to 0.8"),
        ({"expected": {"male": 1}}, "'female' in gender has no expected share"),
    ],
)
def test_bad_options(berkeley, options, message):
    with pytest.raises(InputError, match=message):
        audit(berkeley, **{"outcome": "decision", "group": "gender"} | options)


@pytest.mark.parametrize("weight", [-1, 0.5, 2e9])
def test_weights_must_be_counts(weight):
    with pytest.raises(InputError, match="not a count"):
        run(counted(a=[weight, 2], b=[3, 4]))


@pytest.mark.parametrize("rows", [100, 20_000])
@pytest.mark.parametrize("form", ["{}", "user-{}"])
@pytest.mark.parametrize("role", ["group", "outcome"])
def test_an_id_is_refused(rows, form, role):
    table = {"a": [form.format(i) for i in range(rows)], "b": np.arange(rows) % 2}
    with pytest.raises(InputError, match="looks like an ID"):
        audit(table, **{"group": "b", "outcome": "b", role: "a"})


def test_simulated_false_alarms_and_power():
    rows = list(calibration_rows(2, 300, 0, 0.05, groups=(1,)))
    assert all(row["low"] <= 0.05 for row in rows)
    valid = [row for row in rows if row["chi_squared_valid"]]
    assert sum(r["power"] for r in valid) >= 0.9 * sum(r["chi_squared_power"] for r in valid) > 1
