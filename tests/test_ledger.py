"""Properties of the input layer: nothing vanishes, and how the data was saved does not matter."""

import numpy as np
import pandas as pd
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from prebias import InputError, audit, screen

PEOPLE = st.lists(
    st.fixed_dictionaries(
        {
            "g": st.sampled_from(["F", "F", "M", "M", "m ", "Other", None]),
            "h": st.sampled_from(["NA", "EU", "?", None]),
            "age": st.integers(18, 90) | st.sampled_from([None, -999]),
            "pay": st.integers(1, 10**6).map(lambda cents: cents / 8),
            "day": st.dates(pd.Timestamp("2020").date(), pd.Timestamp("2025").date()),
            "member": st.booleans(),
            "y": st.sampled_from(["High", "Low", "High", "low", "N/A", None]),
            "n": st.integers(0, 50) | st.none(),
        }
    ),
    min_size=20,
    max_size=60,
).map(pd.DataFrame)


def attempt(analyse, *arguments, **options):
    try:
        return analyse(*arguments, **options)
    except InputError:
        assume(False)


@settings(max_examples=60)
@given(PEOPLE, st.sampled_from([None, "n"]), st.sampled_from([None, "h"]), st.booleans())
def test_an_audit_accounts_for_everyone(table, weight, within, filtered):
    options = {"weight": weight, "within": within, "where": "pay>100" if filtered else None}
    result = attempt(audit, table, outcome="y", group=["g", "member"], **options)
    people = table.n.fillna(0) if weight else pd.Series(1, table.index)
    assert result.rows_in == people.sum() == result.rows + sum(e.rows for e in result.ledger)

    used = table.y.notna() & (table.y != "N/A")
    used &= table.h.isin(["NA", "EU"]) if within else True
    used &= table.pay > 100 if filtered else True
    used &= table.n.fillna(0) > 0 if weight else True
    assert result.used.tolist() == used.tolist()
    assert result.rows == people[used].sum()
    assert not result.used[[row for entry in result.ledger for row in entry.first_rows]].any()
    for finding in (each for each in result.findings if each.columns == ["member"]):
        assert sum([*finding.counts.values(), *finding.reference_counts.values()]) == result.rows


@settings(max_examples=25)
@given(PEOPLE, st.integers(0, 9))
def test_a_screen_accounts_for_every_row(table, copies):
    table = pd.concat([table, table[:copies]])
    result = attempt(screen, table, "y")
    assert result.rows_in == len(table) == result.rows + sum(e.rows for e in result.ledger)
    assert result.rows == result.used.sum() == sum(each.rows for each in result.classes)
    sizes = table.y[result.used].str.lower().value_counts()
    assert {each.name.lower(): each.rows for each in result.classes} == sizes.to_dict()


@settings(max_examples=25)
@given(PEOPLE, st.randoms(use_true_random=True))
def test_the_same_data_gives_the_same_answer(tmp_path_factory, table, random):
    def answers(source):
        audited = audit(source, outcome="y", group=["g", "age"], within="member", weight="n")
        screened = screen(source, "y")
        accounts = [sorted(map(str, each.ledger)) for each in (audited, screened)]
        return audited, screened, accounts

    expected = attempt(answers, table)
    for suffix, writer in {"csv": "to_csv", "parquet": "to_parquet", "xlsx": "to_excel"}.items():
        shuffled = table.sample(frac=1, random_state=random.randrange(999))
        getattr(shuffled, writer)(
            path := tmp_path_factory.getbasetemp() / f"t.{suffix}", index=False
        )
        assert answers(path) == expected
    assert answers(shuffled) == expected


def test_order_changes_nothing_where_rows_are_sampled():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=7000)
    features = rng.normal(size=(7000, 110)) + 0.2 * labels[:, None]
    rows, columns = rng.permutation(7000), rng.permutation(110)
    assert screen(features[rows][:, columns], labels[rows]) == screen(features, labels)
