"""Files as people save them give the result of the clean file, or an error that names the cause."""

import gzip
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prebias import InputError, audit
from prebias.reading import delimited
from prebias.reading.options import Reading
from prebias.reading.tables import open_table

OPTIONS = {"outcome": "decision", "group": "gender", "weight": "applicants"}

SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Admissions, by gender\n\n" + text,
    "padded title": lambda text: "gender,,,\n,,,\n" + text,
    "separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "empty rows": lambda text: text.replace("\nC", "\n\n,,,\n  \nC"),
    "spaces": lambda text: text.replace(",", ", "),
    "header case": lambda text: text.replace("gender", "GENDER "),
    "joined files": lambda text: text.replace("\nD", "\n" + text.split("\n")[0] + "\nD", 1),
    "no last newline": str.strip,
}


@pytest.mark.parametrize("form", SAVED)
def test_text_forms(berkeley, tmp_path, form):
    path = tmp_path / "table.csv"
    path.write_bytes(SAVED[form](berkeley.to_csv(index=False)).encode())
    assert audit(path, **OPTIONS) == audit(berkeley, **OPTIONS)


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.bz2", "tsv.xz", "csv.zip", "parquet", "xlsx"])
def test_formats(berkeley, tmp_path, suffix):
    path = tmp_path / f"table.{suffix}"
    if suffix == "parquet":
        berkeley.astype({"gender": "category"}).to_parquet(path)
    elif suffix == "xlsx":
        with pd.ExcelWriter(path) as book:
            pd.DataFrame({"Notes": ["see the next sheet"]}).to_excel(book, sheet_name="Notes")
            berkeley.to_excel(book, sheet_name="Data", startrow=2, index=False)
    else:
        berkeley.to_csv(path, sep="\t" if "tsv" in suffix else ",", index=False)
    assert audit(path, **OPTIONS) == audit(berkeley, **OPTIONS)


def test_merged_cells_hold_their_value_in_every_row(berkeley, tmp_path):
    berkeley.set_index(["department", "gender", "decision"]).to_excel(tmp_path / "t.xlsx")
    assert audit(tmp_path / "t.xlsx", **OPTIONS) == audit(berkeley, **OPTIONS)


def test_no_header_and_another_encoding(berkeley, tmp_path):
    path = tmp_path / "table.data"
    berkeley = berkeley.replace("female", "féminin")
    path.write_text("| not data\n" + berkeley.to_csv(header=False, index=False), "cp1252")
    with pytest.raises(InputError, match="encoding='cp1252'"):
        audit(path, columns=list(berkeley), **OPTIONS)
    assert audit(path, columns=list(berkeley), encoding="cp1252", **OPTIONS) == audit(
        berkeley, **OPTIONS
    )


def test_na_and_none_are_groups(tmp_path):
    (path := tmp_path / "t.csv").write_text("g,y\nNA,1\nNone,0\nEU,1\nEU,0\n")
    result = audit(path, outcome="y", group="g")
    assert {finding.group for finding in result.findings} == {"NA", "None"}
    assert not any(result.missing.values())


def test_a_name_twice_is_an_error_only_if_named_and_different(tmp_path):
    (path := tmp_path / "t.csv").write_text("g,y,y,z,z\na,1,1,1,2\nb,0,0,3,4\n")
    assert audit(path, outcome="y", group="g").rows == 2
    with pytest.raises(InputError, match="2 columns named 'z', and they differ"):
        audit(path, outcome="z", group="g")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"g,y\n", "no rows"),
        (b"Title\ng,y,z\na,1,1\nb,0\n", "Line 4 .* 2 cells, and the table 3"),
        (b'g,y,z\na,1,"open\nb,0,2\nb,1,3\n', "never closed"),
        ("g,y\na,1\n".encode("utf-16"), "encoding='utf-16'"),
        (b"Ada Byron,1815-12-10,1\nMary Shelley,1797-08-30,0\n", "no header row"),
    ],
)
def test_bad_files(tmp_path, content, message):
    (path := tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=message) as raised:
        audit(path, outcome="y", group="g")
    assert "1815-12" not in str(raised.value)


@pytest.mark.parametrize("suffix", ["csv.gz", "parquet", "xlsx", "zip"])
def test_damaged_files(tmp_path, suffix):
    (path := tmp_path / f"t.{suffix}").write_bytes(gzip.compress(b"g,y\na,1\nb,0\n" * 99)[:-12])
    with pytest.raises(InputError, match="Cannot read"):
        audit(path, outcome="y", group="g")


@given(
    st.lists(
        st.tuples(st.text('ab,"\né', max_size=6), st.sampled_from("xy")), min_size=1, max_size=40
    ),
    st.integers(40, 90),
)
def test_blocks_may_end_anywhere(tmp_path_factory, rows, block):
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    pd.DataFrame(rows, columns=["text", "y"]).to_csv(path, index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK", block)
        reading = Reading(quotes="cells")
        text, y = open_table(path, ["text", "y"], reading).read([0, 1], reading)
    columns = [cells.values.take(cells.codes).to_pylist() for cells in (text, y)]
    assert list(zip(*columns, strict=True)) == rows


def test_counts_add_up_over_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 500)
    rows = [(f"g{i // 400}", "yn"[i % 3 == 0]) for i in range(1500)]
    pd.DataFrame(rows, columns=["g", "y"]).to_csv(path := tmp_path / "t.csv", index=False)
    for finding in audit(path, outcome="y", group="g").findings:
        assert finding.counts == Counter(y for g, y in rows if g == finding.group)
