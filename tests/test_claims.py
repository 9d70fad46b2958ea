"""The verdict rule, and the claims set against the committed tables."""

import math
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from prebias.files import read_json, write_csv, write_json
from prebias.report.content import Folded, Grid, Text
from prebias.research.pages.replication_page import replication_blocks
from prebias.research.pages.results import Results
from prebias.research.pages.verdicts_page import verdict_blocks
from prebias.research.replication.analysis import analyse
from prebias.research.replication.claims import judged, published_claims
from prebias.research.replication.kardis_statistics import KardisStatistics
from prebias.research.replication.papers import STUDY
from prebias.research.replication.study_statistics import StudyStatistics
from prebias.research.replication.verdict import allowed, verdict


@pytest.fixture(scope="module")
def results():
    return Results(ROOT / "results")


@pytest.fixture(scope="module")
def statistics(results):
    tables = (results.tables[f"audit/{n}.csv"] for n in ("kardis", "distributions", "simulation"))
    study = StudyStatistics({name: each.experiment for name, each in results.studies.items()}, 1)
    kardis = KardisStatistics(*tables)
    return lambda claim: study if claim["paper"] == STUDY else kardis


@pytest.mark.parametrize(
    ("low", "high", "kind", "published", "expected"),
    [
        (-1, -0.93, "correlation", "-0.986", "reproduced"),
        (-1, -0.06, "correlation", "-0.986", "inconclusive"),
        (-1, -0.06, "correlation", "-0.1", "inconclusive"),
        (-1, -0.93, "correlation", "-0.1", "not reproduced"),
        (0.1, 2, "above", "0", "reproduced"),
        (-0.1, 2, "above", "0", "inconclusive"),
        (0, 0, "above", "0", "not reproduced"),
        (1, 1, "at least", "1", "reproduced"),
        (0.9, 0.94, "at most", "0.05", "not reproduced"),
        (0.696, 0.696, "exact", "0.70", "reproduced"),
        (0.694, 0.694, "exact", "0.70", "differs"),
        (
            math.log10(2.474) - 755,
            math.log10(2.474) - 755,
            "exact log10",
            "2.47e-755",
            "reproduced",
        ),
        (math.log10(2.476) - 755, math.log10(2.476) - 755, "exact log10", "2.47e-755", "differs"),
        (math.nan, math.nan, "above", "0", "inconclusive"),
    ],
)
def test_the_rule(low, high, kind, published, expected):
    assert verdict(low, high, allowed(kind, published)) == expected


@given(
    st.lists(st.floats(-1, 1), min_size=4, max_size=4).map(sorted),
    st.sampled_from(["correlation", "above", "at least", "at most"]),
    st.decimals(-1, 1, places=2),
)
def test_a_wider_interval_can_only_leave_a_claim_undecided(ends, kind, published):
    claim = allowed(kind, str(published))
    narrow, wide = verdict(ends[1], ends[2], claim), verdict(ends[0], ends[3], claim)
    assert wide in (narrow, "inconclusive")


def test_made_up_published_values_fail(statistics):
    numbers = [c for c in published_claims() if c["kind"].startswith(("correlation", "exact"))]
    assert len(numbers) > 30
    for claim in numbers:
        if claim["kind"] == "correlation":
            for made_up in ("-0.1", "0.2", str(-float(claim["published"]))):
                row = judged(claim | {"published": made_up}, statistics(claim), [])
                assert row["verdict"] == "not reproduced", (claim, made_up)
        else:
            made_up = claim | {"published": "7" + claim["published"][1:], "remark": ""}
            row = judged(made_up, statistics(claim), [])
            assert (row["verdict"], row["note"]) == ("differs", "The reason is not known.")


def test_each_number_that_differs_has_its_reason(results):
    notes = results.claims.query("verdict == 'differs'")["note"]
    assert len(notes) == 4 and notes.str.contains("round").all()


def test_a_claim_about_nothing_is_a_fault(statistics):
    claim = published_claims()[2]
    for departures in ([], ["repeats is 2, not 4"]):
        with pytest.raises(KeyError):
            judged(claim | {"detail": "aplha"}, statistics(claim), departures)


def test_an_added_split_leaves_the_verdicts_and_is_shown_beside_them(results, tmp_path):
    folder = shutil.copytree(ROOT / "results", tmp_path / "results")
    for name in results.studies:
        models = results.tables[f"study/{name}/models.csv"]
        added = models[models["split"] == "25/75"].assign(split="90/10", train_rows=6000)
        models = pd.concat([added.assign(accuracy=added["accuracy"] - 0.05), models])
        write_csv(folder / f"study/{name}/models.csv", models.to_dict("records"))
        about = read_json(path := folder / f"study/{name}/dataset.json")
        write_json(path, about | {"models": len(models)})
    splits = ["90/10", *results.config["study"]["splits"]]
    analyse(folder, results.config | {"study": results.config["study"] | {"splits": splits}})

    again = Results(folder)
    pd.testing.assert_frame_equal(again.claims, results.claims, atol=2e-4, rtol=0)
    blocks = replication_blocks(again)
    assert any(isinstance(b, Text) and b.text.endswith("verdicts: 90/10*.") for b in blocks)
    grid = next(b for b in blocks if isinstance(b, Grid) and b.header[0] == "Splits")
    paper, full, everything = grid.rows
    assert (paper[1], everything[1]) == ("6", "7")
    assert paper[2:] == full[2:] != everything[2:]


def test_a_run_that_is_not_the_paper_s_lists_only_claims_with_a_value():
    run = Results(ROOT / "results/models")
    for measured in (0, 3):
        run.claims["replicated"] = [0.5] * measured + [math.nan] * (len(run.claims) - measured)
        folds = [block for block in verdict_blocks(run) if isinstance(block, Folded)]
        assert len(folds) == bool(measured)
        assert sum(len(fold.blocks[0].rows) for fold in folds) == measured
