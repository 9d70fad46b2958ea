"""Controls, units, survey weights and numeric outcomes, against statsmodels and SciPy."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from prebias import InputError, audit
from prebias.columns import records
from prebias.research.checks import designs
from prebias.research.checks.design_trials import design_row

HMDA = Path(os.environ.get("PREBIAS_MIRROR", "no mirror"), "tables/hmda.csv.gz")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def run(table, **options):
    return audit(table, **{"outcome": "y", "group": "g", "reference": 0} | options)


def ends(gap):
    return gap.gap, gap.gap_low, gap.gap_high


def fitted(fit, term="g"):
    return fit.params[term], *fit.conf_int().loc[term]


@pytest.mark.parametrize("name", designs.DESIGNS)
def test_false_flags_and_power_in_a_small_simulation(name):
    row = design_row(name, 40, 0, 0.05)
    assert row["low"] <= 0.05 and row["false_paradoxes"] <= 0.125
    assert row["power"] >= 0.75 * row["standard_power"] > 0.3


def test_categorical_controls_are_crossed_and_tested_exactly(rng):
    table = designs.departments(rng, 0.5, second=True)
    (finding,) = run(table, within=["a", "b"]).findings
    (joined,) = run(table.assign(s=5 * table.a + table.b), within="s").findings
    assert (finding.method, finding.gaps_within) == ("exact", joined.gaps_within)
    assert "a = 1 & b = 2" in [each.stratum for each in finding.strata]
    tables = [pd.crosstab(each.g, each.y).to_numpy() for _, each in table.groupby(["a", "b"])]
    p = StratifiedTable(tables).test_null_odds(correction=True).pvalue
    assert finding.log10_p == pytest.approx(np.log10(p), abs=0.2)
    # With a term for each stratum, least squares gives the Mantel–Haenszel gap.
    fit = smf.ols("y ~ g + C(a) * C(b)", table).fit(cov_type="HC1")
    gaps = finding.gaps_within, finding.gaps_within_low, finding.gaps_within_high
    assert gaps[0]["1"] == pytest.approx(fit.params["g"])
    assert [each["1"] for each in gaps] == pytest.approx(fitted(fit), abs=0.003)


@pytest.mark.skipif(not HMDA.exists(), reason="needs PREBIAS_MIRROR")
@pytest.mark.parametrize("controls", ["pirat", "pirat lvrat phist", "pirat lvrat chist insurance"])
def test_hmda_agrees_with_a_logit(controls):
    table = pd.read_csv(HMDA).assign(y=lambda t: (t.deny == "yes").astype(int))
    black = table[table.afam == "yes"]

    def effect(curve):
        terms = [curve.format(n) if n.endswith("rat") else f"C({n})" for n in controls.split()]
        logit = smf.logit(f"y ~ afam + {' + '.join(terms)}", table).fit(disp=False, maxiter=200)
        return (logit.predict(black) - logit.predict(black.assign(afam="no"))).mean()

    (finding,) = audit(HMDA, outcome="deny", group="afam", within=controls.split()).findings
    assert finding.flagged
    assert finding.gaps_within["yes"] == pytest.approx(effect("bs({}, df=6, degree=1)"), abs=0.01)
    assert finding.gaps_within_low["yes"] < effect("{}") < finding.gaps_within_high["yes"]
    assert finding.rows_compared + finding.rows_unmatched == len(table)


def test_a_score_leaves_no_gap_where_its_quartiles_do(rng):
    table = designs.scores(rng, 0, rows=300_000)
    assert run(table, within="a").findings[0].largest_gap_possible < 0.006
    binned = run(table, within="a", bins={"a": 4}, min_gap=1)
    assert binned.flagged and "Bins leave some" in binned.notes[-1]


def test_a_large_table_is_fitted_on_a_sample_that_ignores_its_order(rng):
    table = designs.curves(rng, 0.2, rows=200_000)[["g", "a", "b", "c", "y"]]
    first, second = (run(t, within=list("abc")) for t in (table, table.sample(frac=1)))
    ours, theirs = (ends(each.findings[0].rates_within[1]) for each in (first, second))
    assert ours == pytest.approx(theirs, rel=1e-6) and 0.02 < ours[0] < 0.05


def test_rows_beyond_the_other_group_s_range_are_counted(rng):
    g = np.arange(2000) % 2
    table = pd.DataFrame(
        {"g": g, "a": rng.random(2000) + 0.75 * g, "y": rng.integers(2, size=2000)}
    )
    (finding,) = run(table, within="a").findings
    shared = table.a.between(table.a[g == 1].min(), table.a[g == 0].max()).sum()
    assert 0.9 * shared < finding.rows_compared <= shared
    apart = run(table.assign(a=table.a + g), within="a")
    assert (apart.verdict, apart.findings[0].gaps_within) == ("too small to judge", None)
    assert "None of the 2,000 rows" in repr(apart)


def test_gaps_that_cancel_along_a_number_are_found(rng):
    g, a = rng.integers(2, size=4000), rng.normal(size=4000)
    y = rng.random(4000) < 0.5 + 0.3 * (2 * g - 1) * np.sign(a)
    result = run({"g": g, "a": a, "y": y}, within="a")
    assert result.flagged and "pull both ways" in repr(result)


def test_units_give_the_clustered_interval(rng):
    for table in (designs.panel(rng, 0.4, people=600), designs.schools(rng, 0.4)):
        fit = smf.ols("y ~ g", table).fit(cov_type="cluster", cov_kwds={"groups": table.person_id})
        (finding,) = run(table, unit="person_id").findings
        assert ends(finding.rates[1]) == pytest.approx(fitted(fit), abs=0.003)


@pytest.mark.parametrize(
    ("name", "form"),
    [("person_id", "{}"), ("Patient", "x{}"), ("who", "P{:04}"), ("persona", "{}"), ("ID", " {}")],
)
def test_a_repeating_id_is_the_unit_by_default(rng, tmp_path, name, form):
    table = designs.panel(rng, 0, people=200, fixed=True)
    expected = run(table, unit="person_id").findings
    table[name] = table.pop("person_id").map(form.format)
    table.sample(frac=1).to_csv(path := tmp_path / "panel.csv", index=False)
    result = run(path)
    assert (result.unit, result.units, result.findings) == (name, 200, expected)
    assert "unit='none'" in result.notes[0]
    assert run(path, unit="none").findings[0].method == "exact"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_id_is_found_in_a_large_table_where_repeats_lie_far_apart(
    rng, tmp_path, suffix, monkeypatch
):
    monkeypatch.setattr(records, "_REREAD_CELLS", 0)
    once = pd.DataFrame({"g": rng.integers(2, size=150_000), "y": rng.integers(2, size=150_000)})
    table = pd.concat([once.rename_axis("user_id").reset_index()] * 2).assign(id=range(300_000))
    getattr(table, f"to_{suffix}")(path := tmp_path / f"waves.{suffix}", index=False)
    assert (run(path).unit, run(path).units) == ("user_id", 150_000)


def test_other_columns_are_not_taken_for_people(rng):
    age = rng.integers(18, 90, 3000)
    table = pd.DataFrame({"age": age, "g": (age > 45) * 1, "y": rng.integers(2, size=3000)})
    table = table.assign(
        id=range(3000),
        born=pd.to_datetime((2020 - age).astype(str)).strftime("%Y-%m-%d"),
        branch_id=rng.integers(40, size=3000),
        group_id=table.g,
        odd=[{"a": 1}] * 3000,
    )
    assert run(table).unit is None


def test_rows_with_no_id_stand_alone(rng):
    table = designs.panel(rng, 0, people=50, fixed=True).astype({"person_id": float})
    table.loc[table.person_id < 2, "person_id"] = np.nan
    result = run(table, unit="person_id")
    assert (result.rows, result.units) == (600, 48 + 24) and "of its own: 24" in result.notes[0]


def test_survey_weights_give_the_design_based_interval(rng):
    table = designs.survey(rng, 0.3, rows=5000, uneven=True)
    fit = smf.wls("y ~ g", table, weights=table.wt).fit(cov_type="HC1")
    result = run(table, survey_weight="wt")
    assert ends(result.findings[0].rates[1]) == pytest.approx(fitted(fit), abs=0.002)
    assert result.groups[0].shares["1"] == pytest.approx(fit.params["Intercept"])
    assert run(table.assign(wt=1e6 * table.wt), survey_weight="wt") == result


def test_reweighted_data_can_be_checked(rng):
    table = designs.survey(rng, 1.0, rows=20_000)
    table["wt"] = 1 / table.groupby(["g", "y"]).y.transform("size")
    assert run(table).flagged
    assert run(table, survey_weight="wt").verdict == "no difference found"


def test_three_outcomes_with_equal_weights_agree_with_chi_squared(rng):
    g = rng.integers(2, size=3000)
    table = pd.DataFrame({"g": g, "y": rng.binomial(2, 0.4 + 0.04 * g), "wt": 1.5})
    p = stats.chi2_contingency(pd.crosstab(table.g, table.y)).pvalue
    assert run(table, survey_weight="wt").findings[0].log10_p == pytest.approx(np.log10(p), abs=0.1)


def test_expected_shares_heed_units_and_weights(rng):
    table = designs.panel(rng, 0, people=400, fixed=True)
    people = table.drop_duplicates("person_id")
    (finding,) = audit(table, group="g", expected={0: 0.65, 1: 0.35}).findings
    p = stats.binomtest(int(people.g.sum()), 400, 0.35).pvalue
    assert finding.log10_p == pytest.approx(np.log10(p), abs=0.15)
    weighted = people.assign(wt=1 / people.groupby("g").g.transform("size"))
    (finding,) = audit(weighted, group="g", survey_weight="wt", expected={0: 50, 1: 50}).findings
    assert finding.rates[0].gap == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("extra", [{}, {"id": range(200)}, {"x": np.linspace(0, 1, 200)}])
def test_survey_weights_given_as_counts_are_asked_about(rng, extra):
    table = designs.survey(rng, 0, rows=200).assign(**extra).rename(columns={"wt": "n"})
    with pytest.raises(InputError, match=r"survey_weight='n'.*types="):
        run(table, weight="n")
    assert run(table, weight="n", types={"n": "number"}).rows == table.n.sum()


def test_a_table_of_counts_is_not_asked_about(rng):
    table = designs.departments(rng, 0, second=True).value_counts().mul(50).reset_index(name="wt")
    table = table.assign(line=range(len(table)), percent=table.wt / table.wt.sum())
    assert run(table, weight="wt").rows == 100_000


@pytest.mark.parametrize(("weight", "message"), [(-1, "negative"), ("heavy", "not a number")])
def test_bad_survey_weights(weight, message):
    with pytest.raises(InputError, match=message):
        run({"g": [0, 0, 1, 1], "y": [0, 1, 0, 1], "wt": [weight, 1, 2, 3]}, survey_weight="wt")


def test_rows_with_no_survey_weight_are_in_the_ledger():
    table = {"g": [0, 0, 1, 1, 1, 1], "y": [0, 1, 0, 1, 1, 1], "wt": [0.5, 1, 2, 3, 0, None]}
    result = run(table, survey_weight="wt")
    assert (result.rows, [entry.rows for entry in result.ledger]) == (4, [1, 1])


def test_a_numeric_outcome_is_compared_as_a_number(rng):
    table = designs.pay(rng, 0.2, rows=3000, share=0.4, skew=0.3)
    own, other = table.y[table.g == 1], table.y[table.g == 0]
    result = run(table, favourable="high")
    mean, *quantiles = result.findings[0].numbers
    welch = stats.ttest_ind(own, other, equal_var=False).confidence_interval()
    assert ends(mean) == pytest.approx((own.mean() - other.mean(), *welch), rel=0.002)
    assert [each.value for each in quantiles] == pytest.approx(
        np.quantile(own, [0.5, 0.1, 0.9], method="averaged_inverted_cdf")
    )
    above = (table.y > table.y.median()).groupby(table.g).mean()
    assert result.groups[1].impact_ratio == pytest.approx(above[1] / above[0])
    assert "g = 1 is disadvantaged: its mean y" in repr(result)
    assert "g = 0 is disadvantaged" in repr(run(table, favourable="low"))


def test_a_gap_in_the_top_pay_alone_is_flagged(rng):
    table = designs.pay(rng, 0, rows=6000, share=0.5, skew=0.3)
    table.loc[(table.g == 1) & (table.y > table.y.quantile(0.8)), "y"] *= 3
    assert run(table).flagged and not run(table, bins={"y": 4}).flagged


def test_equal_means_with_unequal_tails_are_flagged(rng):
    g = np.arange(2000) % 2
    table = pd.DataFrame({"g": g, "y": rng.normal(100, 10 + 10 * g)})
    table["y"] -= table.groupby("g").y.transform("mean") - 100
    assert "Flagged: the" in repr(run(table)) and "percentile y" in repr(run(table))


def test_an_adjusted_mean_agrees_with_least_squares(rng):
    table = designs.pay_by_age(rng, 0.2)
    fit = smf.ols("y ~ g + known", table).fit(cov_type="HC1")
    mean = run(table, within="a").findings[0].numbers_within[0]
    assert ends(mean) == pytest.approx(fitted(fit), rel=0.05)


def test_counts_of_rows_equal_the_rows_themselves(rng):
    table = designs.pay_by_age(rng, 0.2)[:300].assign(n=rng.integers(1, 4, 300))
    rows = table.loc[table.index.repeat(table.n)]
    counted, repeated = run(table, weight="n").findings[0], run(rows).findings[0]
    assert [*map(ends, counted.numbers)] == pytest.approx(np.array([*map(ends, repeated.numbers)]))
    assert counted.log10_p == pytest.approx(repeated.log10_p)


def test_too_many_strata_under_a_regression_are_refused(rng):
    names = np.array([f"n{index}" for index in range(900)])
    table = {"g": rng.choice(names[:40], 40_000), "y": rng.integers(2, size=40_000)}
    table |= {"a": rng.normal(size=40_000), "town": rng.choice(names, 40_000)}
    with pytest.raises(InputError, match="limit of 20,000 comparisons"):
        audit(table, outcome="y", group="g", within=["a", "town"])


def test_a_unit_may_also_be_a_control(rng):
    table = designs.schools(rng, 0.4)
    fit = smf.ols("y ~ g + C(person_id)", table)
    fit = fit.fit(cov_type="cluster", cov_kwds={"groups": table.person_id})
    (finding,) = run(table, unit="person_id", within="person_id").findings
    assert ends(finding.rates_within[1]) == pytest.approx(fitted(fit), abs=0.004)
