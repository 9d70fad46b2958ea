import base64
import os
import re
import shlex
import subprocess
import sys

import make_sample
import numpy as np
import pandas as pd
import pytest

from prebias import __version__, audit, sample
from prebias.files import read_csv, write_csv
from prebias.report.terminal import plain

HOSTILE = ["<script>alert(1)</script>", "=1+1", "$x_1$", "[bold]b[/]", "\x1b[31mred", "_名前"]
OPTIONS = ["--outcome", "decision", "--group", "gender", "--weight", "applicants"]


@pytest.fixture
def path(berkeley, tmp_path):
    berkeley.to_csv(tmp_path / "b.csv", index=False)
    return tmp_path / "b.csv"


@pytest.fixture
def hostile(tmp_path):
    rng = np.random.default_rng(0)
    group = rng.integers(len(HOSTILE), size=900)
    table = {
        "g": np.take(HOSTILE, group),
        "y": rng.random(900) < (group + 1) / 8,
        "x": rng.normal(group),
    }
    pd.DataFrame(table).to_csv(tmp_path / "h.csv", index=False)
    return tmp_path / "h.csv"


def test_json_is_the_library_s_result(command, path):
    result = audit(
        path, outcome="decision", group="gender", weight="applicants", within="department"
    )
    assert command("audit", path, *OPTIONS, "--within", "department", "--json") == (
        0,
        plain(result),
        "",
    )


def test_audit_words_and_exit_codes(command, path):
    code, out, _ = command("audit", path, *OPTIONS)
    assert code == 0
    assert "30.4% for gender = female, against 44.5% for gender = male" in out
    assert "not proof of its cause" in out
    assert command("audit", path, *OPTIONS, "--fail-on-bias")[0] == 1
    assert command("audit", path, *OPTIONS, "--fail-on-bias", "--where", "department=C")[0] == 0
    assert "Simpson's paradox" in command("audit", path, *OPTIONS, "--within", "department")[1]


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ([], 1),
        (["--where", "department=C"], 4),
        (["--where", "department=C", "--min-gap", "15"], 0),
        (["--min-gap", "20", "--favorable", "admitted"], 0),
    ],
)
def test_a_gate_tells_a_pass_from_an_audit_that_cannot_say(command, path, extra, code):
    assert command("audit", path, *OPTIONS, "--fail-on-inconclusive", *extra)[0] == code
    assert command("audit", path, *OPTIONS, "--fail-on-bias", *extra)[0] == code % 4


def test_expected_shares_and_edges(command, path):
    arguments = [
        "--group",
        "gender",
        "--expected",
        "male=60%, female=40%",
        "--weight",
        "applicants",
    ]
    assert command("audit", path, *arguments, "--json")[1]["flagged"] is False
    out = command(
        "audit", path, "--outcome", "gender", "--group", "applicants", "--edges", "applicants=100"
    )[1]
    assert "applicants ≤ 100" in out


@pytest.mark.parametrize(
    "extra",
    [
        ["--group", "nope"],
        ["--bins", "x"],
        ["--expected", "a=b"],
        ["--report", "b.csv"],
        ["--encoding", "x"],
    ],
)
def test_bad_input_exits_2_without_a_traceback(command, path, extra):
    code, out, err = command("audit", path, *OPTIONS, *extra)
    assert (code, out, err[:7], err.count("\n")) == (2, "", "Error: ", 1)


def test_fail_below(command, hostile):
    code, result, _ = command("screen", hostile, "--label", "g", "--json", "--fail-below", "0.01")
    assert (code, len(result["classes"]), len(result["pairs"])) == (0, 6, 15)
    assert command("screen", hostile, "--label", "g", "--fail-below", "0.9")[0] == 1
    assert command("screen", hostile, "--label", "g", "--fail-below", "90")[0] == 2


@pytest.mark.parametrize(
    "arguments", [["audit", "--outcome", "y", "--group", "g"], ["screen", "--label", "g"]]
)
def test_names_stay_text(command, hostile, arguments):
    code, out, _ = command(*arguments, hostile, "--report", page := hostile.with_suffix(".html"))
    assert code == 0
    assert all(name in out for name in HOSTILE[:4])
    assert "\x1b" not in out
    html = page.read_text()
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert not re.search(r'(src|href)="(?!data:|#)', html)
    figure = base64.b64decode(re.search(r'base64,([^"]+)', html)[1]).decode()
    assert "$x_1$" in figure
    assert "<script" not in figure


def test_result_tables_hold_no_formulas_and_read_back(tmp_path):
    names = [*HOSTILE, "'=x", "-1", "NA", "007", "@a", "-x"]
    write_csv(tmp_path / "t.csv", [{"class_a": name, "n": -1.5} for name in names])
    assert not re.search(r"(?m)^([=@]|-x)", (tmp_path / "t.csv").read_text())
    assert read_csv(tmp_path / "t.csv")["class_a"].tolist() == names


def test_the_commands_need_none_of_the_pipeline_s_packages(hostile):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['tensorflow', 'keras', 'snakemake',"
        " 'statsmodels']))\nfrom prebias.cli import main; main()"
    )
    for arguments in (["audit", "--outcome", "y", "--group", "g"], ["screen", "--label", "g"]):
        process = subprocess.run(
            [sys.executable, "-c", code, *arguments, hostile], capture_output=True
        )
        assert (process.returncode, process.stderr) == (0, b"")


def test_version_and_help(command):
    assert command("--version")[:2] == (0, f"prebias {__version__}\n")
    for name in ([], ["audit"], ["screen"]):
        code, out, _ = command(*name, "--help")
        assert (code, re.findall("<bool.*>", out)) == (0, [])


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--outcome=gender"], "--outcome takes one value"),
        (["--alpha", "0.1", "--alpha", "0.1"], "--alpha takes one value"),
        (["--sheet", "One"], "--sheet does not apply"),
        (["--type", "gender=prose"], "--type takes 'number', 'code', 'word' and 'text'"),
    ],
)
def test_no_option_is_dropped(command, path, extra, message):
    code, _, err = command("audit", path, *OPTIONS, *extra)
    assert (code, message in err) == (2, True)


@pytest.mark.parametrize("option", ["--columns", "--missing", "--encoding"])
def test_an_option_for_tables_is_refused_on_arrays(command, tmp_path, option):
    np.savez(tmp_path / "t.npz", x=np.eye(4), y=[0, 1, 0, 1])
    code, _, err = command("screen", tmp_path / "t.npz", option, "x")
    assert (code, f"{option} does not apply" in err) == (2, True)


def test_advice_is_a_command_that_works(command, tmp_path):
    cells = [*map(str, np.random.default_rng(0).random(60)), "it's $(late)"]
    pd.DataFrame({"g": cells, "y": np.arange(61) % 2}).to_csv(path := tmp_path / "t.csv")
    arguments = ["audit", path, "--outcome", "y", "--group", "g", "--json"]
    advice = command(*arguments)[2].partition(" add ")[2].removesuffix(".\n")
    assert command(*arguments, *shlex.split(advice))[1]["missing"]["g"] == 1


def test_the_ledger_is_in_every_output(command, path):
    path.write_text(path.read_text() + "A,,admitted,7\n")
    fact, page = "Rows with no gender, left out: 7.", path.with_suffix(".html")
    assert fact in command("audit", path, *OPTIONS, "--report", page)[1]
    assert fact in page.read_text()
    (entry,) = command("audit", path, *OPTIONS, "--json")[1]["ledger"]
    assert (entry["fact"], entry["rows"], entry["first_rows"]) == (fact, 7, [24])


def test_no_output_overwrites_the_input(command, path):
    before = path.read_bytes()
    path.symlink_to(path.rename(page := path.with_suffix(".html")))
    code, _, err = command("audit", path, *OPTIONS, "--report", page)
    assert (code, "would overwrite the input" in err, page.read_bytes()) == (2, True, before)


@pytest.mark.parametrize(("extra", "code"), [([], 0), (["--json"], 0), (["--fail-on-bias"], 1)])
def test_a_closed_pipe_leaves_the_exit_code_alone(path, extra, code):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "prebias", "audit", path, *OPTIONS, *extra]
    process = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (process.returncode, process.stderr) == (code, b"")


def test_the_sample_is_written_and_replaces_no_other_file(command, tmp_path):
    path = tmp_path / "loans.csv"
    assert command("sample", path)[0] == command("sample", path)[0] == 0
    assert path.read_text() == make_sample.loans().to_csv(index=False)
    assert sample().equals(pd.read_csv(path))
    path.write_text("mine")
    assert command("sample", path)[0] == 2
    assert path.read_text() == "mine"
