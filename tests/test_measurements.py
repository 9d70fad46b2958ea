"""Long columns of fractions skip the search for repeats. No answer may depend on that."""

import numpy as np
import pandas as pd
import pytest

from prebias import InputError, audit, screen
from prebias.reading import delimited, gathering


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(gathering, "_RUN_ROWS", 20_000)
    monkeypatch.setattr(delimited, "BLOCK", 2**16)
    rng = np.random.default_rng(0)
    pay = rng.lognormal(8, 1, 45_000).round(2)
    pay[rng.random(len(pay)) < 0.05] = np.nan
    pay[-300:] = [0.5, 1.5, -999] * 100
    return pd.DataFrame({"pay": pay, "y": rng.choice(["a", "b"], len(pay)), "n": 2})


def sizes(result):
    found = {each.group: sum(each.counts.values()) for each in result.findings}
    return found | {result.findings[0].reference: sum(result.findings[0].reference_counts.values())}


@pytest.mark.parametrize("weight", [None, "n"])
@pytest.mark.parametrize("late", [None, "NA"])
def test_bins_against_pandas(table, tmp_path, weight, late):
    known = table.pay[:-1].where(table.pay > 0).dropna()
    edges = np.quantile(known, [0.25, 0.5, 0.75], method="inverted_cdf")
    expected = pd.cut(known, [0, *edges, np.inf]).value_counts() * (2 if weight else 1)
    saved = table.astype({"pay": object})
    saved.loc[len(table) - 1, "pay"] = late  # A word after many runs of plain numbers.
    saved.to_csv(path := tmp_path / "t.csv", index=False)

    result = audit(path, outcome="y", group="pay", weight=weight)
    assert sorted(sizes(result).values()) == sorted(expected)
    assert result == audit(table.sort_values("pay"), outcome="y", group="pay", weight=weight)
    assert "nan" not in " ".join(map(str, result.ledger))


def test_a_filter_may_leave_few_values(table):
    result = audit(table, outcome="y", group="pay", where=["pay<2", "pay>0"])
    assert sizes(result) == {"0.5": 100, "1.5": 100}


def test_a_number_may_mean_missing(table):
    result = audit(table, outcome="y", group="pay", missing=0.5)
    assert result.missing["pay"] == table.pay.isna().sum() + 200


def test_a_decimal_comma_is_still_obeyed(table, tmp_path):
    table.to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="not a number"):
        audit(path, outcome="y", group="pay", decimal=",", bins={"pay": 4})


def test_a_forecast_is_the_same_either_way(table, monkeypatch):
    quick = screen(table, "y")
    monkeypatch.setattr(gathering, "MANY", 10**9)
    assert screen(table, "y") == quick


def test_a_refusal_gives_no_false_count(table):
    with pytest.raises(InputError, match="continuous: it has over 10,000 different values"):
        screen(table, "pay")
