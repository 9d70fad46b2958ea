"""What an audit concludes, and how it says so."""

import hashlib
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from prebias import InputError, __version__, audit
from prebias.auditing import explanations
from prebias.report.terminal import as_json, as_text


def counted(stratum="a", **groups):
    """Each group's rows with a yes, and all its rows."""
    lines = [(g, "yes", yes) for g, (yes, _) in groups.items()]
    lines += [(g, "no", rows - yes) for g, (yes, rows) in groups.items()]
    return pd.DataFrame(lines, columns=["g", "y", "n"]).assign(s=stratum)


def run(*tables, **options):
    return audit(pd.concat(tables), outcome="y", group="g", weight="n", **options)


def printed(result):
    return as_text(result._summary())


@pytest.mark.parametrize(
    ("own", "reference", "min_gap", "verdict"),
    [
        ((1500, 5000), (3000, 10_000), None, "no difference found"),
        ((3, 120), (10, 1000), None, "inconclusive"),
        ((10, 1000), (20, 2000), None, "inconclusive"),  # Under a point, but maybe twice the rate.
        ((18, 100), (240, 1000), None, "inconclusive"),
        ((4, 10), (400, 1000), None, "too small to judge"),
        ((100, 200), (500, 1000), None, "inconclusive"),
        ((100, 200), (500, 1000), 10, "no difference found"),
        ((2_503_500, 5_000_000), (2_500_000, 5_000_001), None, "flagged"),
        ((2_503_500, 5_000_000), (2_500_000, 5_000_001), 1, "under the minimum gap"),
        ((2700, 5000), (5000, 10_000), 3, "flagged"),
        ((2700, 5000), (5000, 10_000), 5, "inconclusive"),
    ],
)
def test_verdicts(own, reference, min_gap, verdict):
    result = run(counted(A=reference, B=own), min_gap=min_gap)
    assert result.verdict == result.findings[0].verdict == verdict
    assert result.flagged == (verdict == "flagged")
    assert printed(result).startswith(f"{verdict.capitalize()}: ")


def test_a_gap_that_only_the_other_tests_outweigh_is_inconclusive():
    others = {f"C{index}": (3, 300) for index in range(15)}
    result = run(counted(A=(10, 1000), B=(6, 120), **others))
    assert result.verdict == "inconclusive" and "5.0% for g = B, against 1.0%" in printed(result)


def test_the_largest_group_is_named_when_it_is_the_one_worse_off():
    result = run(counted(A=(2000, 5000), B=(2700, 4000), C=(50, 60)), favourable="yes")
    assert [(g.group, g.rows, g.is_reference) for g in result.groups] == [
        ("A", 5000, True),
        ("B", 4000, False),
        ("C", 60, False),
    ]
    assert printed(result).startswith(
        "Flagged: g = A is disadvantaged: its rate of y = yes is 40.0%, against 67.5% for g = B"
    )


def test_impact_ratios_and_a_tiny_group():
    table = counted(A=(600, 1000), B=(300, 1000), C=(98, 200), D=(570, 1000), Tiny=(5, 5))
    groups = {each.group: each for each in run(table, favourable="Yes").groups}
    assert [name for name, each in groups.items() if each.sets_standard] == ["A"]
    assert groups["B"].impact_ratio == pytest.approx(0.5)
    verdicts = [groups[name].four_fifths for name in "ABCD"]
    assert verdicts == ["passes", "fails", "inconclusive", "passes"]
    two = run(counted(A=(600, 1000), B=(300, 1000)), favorable=True).groups[1]
    katz = stats.contingency.relative_risk(300, 1000, 600, 1000).confidence_interval()
    assert (two.impact_ratio_low, two.impact_ratio_high) == pytest.approx(katz, rel=0.003)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"favourable": "yse"}, "Did you mean 'yes'"), ({"min_gap": 0}, "percentage points")],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        run(counted(A=(1, 5), B=(2, 5)), **options)


def test_a_paradox_needs_more_than_noise():
    noise = counted("a", F=(79, 100), M=(720, 900)), counted("b", F=(183, 900), M=(19, 100))
    (finding,) = run(*noise, within="s").findings
    assert (finding.reversal, finding.explained) == (False, True)
    real = counted("a", F=(92, 100), M=(720, 900)), counted("b", F=(270, 900), M=(15, 100))
    assert "Simpson's paradox" in printed(run(*real, within="s")).splitlines()[0]
    # No single test shows it, but six strata out of six would agree by chance once in 32 times.
    easy = [counted(s, F=(17, 20), M=(160, 200)) for s in "abc"]
    hard = [counted(s, F=(44, 200), M=(4, 20)) for s in "def"]
    (finding,) = run(*easy, *hard, within="s").findings
    assert finding.reversal and finding.log10_p > -1
    assert not run(*easy, *hard[:2], within="s").findings[0].reversal


def test_strata_that_pull_both_ways():
    tables = counted("a", F=(800, 1000), M=(200, 1001)), counted("b", F=(200, 1000), M=(800, 1000))
    result = run(*tables, within="s")
    assert result.findings[0].verdict == "differs in some strata"
    assert printed(result).startswith("Flagged: the strata pull both ways.")


def test_rows_with_no_one_to_be_compared_with():
    shared = counted("a", A=(15_000, 30_000), B=(15_000, 30_000))
    result = run(shared, counted("b", A=(0, 500_000)), counted("c", B=(10, 10)), within="s")
    assert result.verdict == "inconclusive" and not result.findings[0].explained
    assert "Only 60,000 of 560,010 rows can be compared" in printed(result).splitlines()[0]


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.choice(["yes", "no"], 9000) for name in ("afam", "single")})
    table["town"] = rng.choice([f"Town {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"], 9000)
    return table.assign(deny=(rng.random(9000) < 0.1 + 0.2 * (table.afam == "yes")).astype(int))


def test_the_terminal_fits_a_screen_and_puts_single_columns_first(people):
    text = printed(audit(people, outcome="deny", group=["town", "afam", "single"]))
    assert len(text.splitlines()) <= 32 and "&" not in text
    assert "rate of deny = 1 is" in text and "afam = yes" in text.splitlines()[0]
    text = printed(audit(people, outcome="deny", group=["afam", "single"]))
    assert text.index("\nsingle = no") < text.index("afam = yes & single = yes")
    assert not any(word in text for word in ("κ", "boost", "Changing"))


def test_the_record_repeats_the_audit(people, tmp_path):
    people.to_csv(path := tmp_path / "loans.csv", index=False)
    options = {"where": "town!=Town A", "favourable": 0, "within": "single", "missing": "none"}
    result = audit(path, outcome="deny", group="afam", **options)
    record = result.record
    assert (record.file, record.version) == ("loans.csv", __version__)
    assert record.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert audit(path, **record.options) == result
    result.report(page := tmp_path / "page.html")
    for text in (page.read_text(), as_json(result)):
        assert all(each in text for each in (record.sha256, "town!=Town A", __version__))
    assert "κ" in page.read_text().partition("<summary>The kardis test")[2]
    assert "clear the flag" not in page.read_text()


def test_a_flag_is_explained_only_when_asked(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(explanations, "kardis_test", None)
        result = run(counted(A=(600, 1000), B=(300, 1000)))
        printed(result), result.to_frame()
    assert pickle.loads(pickle.dumps(result)).findings[0].log10_kappa < -50
    assert 200 < json.loads(as_json(result))["findings"][0]["labels_to_change"] < 300


ROWS = st.fixed_dictionaries(
    {
        "g": st.sampled_from("aab"),
        "h": st.sampled_from(["x", "y", None]),
        "y": st.sampled_from([0, 1]),
        "grade": st.sampled_from("ABC"),
        "pay": st.integers(0, 50).map(lambda each: each / 2),
        "x": st.integers(-40, 40).map(lambda each: each / 4),
        "person": st.integers(0, 8),
        "wt": st.sampled_from([0.01, 1, 2.5, 400]),
    }
)
OPTIONS = st.fixed_dictionaries(
    {
        "outcome": st.sampled_from(["y", "grade", "pay"]),
        "group": st.sampled_from([["g"], ["g", "h"]]),
        "within": st.sampled_from([None, "x", "person", ["x", "person"]]),
        "unit": st.sampled_from(["none", "person"]),
        "survey_weight": st.sampled_from([None, "wt"]),
        "min_gap": st.sampled_from([None, 50]),
    }
)


@pytest.mark.filterwarnings("error", "ignore::hypothesis.errors.HypothesisWarning")
@settings(max_examples=150)
@given(st.lists(ROWS, min_size=3, max_size=40).map(pd.DataFrame), OPTIONS)
def test_any_small_table_gets_an_answer_that_holds_together(table, options):
    try:
        result = audit(table, **options)
    except InputError as error:
        assert "undefined" in str(error)
        return
    assert printed(result) and as_json(result) and len(result.to_frame()) == len(result.findings)
    assert sum(each.rows for each in result.groups if each.columns == ["g"]) in (0, result.rows)
    for finding in result.findings:
        assert finding.log10_p <= finding.log10_p_adjusted <= 0
        for gap in (*finding.rates, *finding.judged):
            assert gap.gap_low - 1e-6 <= gap.gap <= gap.gap_high + 1e-6
