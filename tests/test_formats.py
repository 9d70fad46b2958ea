"""Each format gives the answer of the same data in a frame, or an error that names the cause."""

import io
import subprocess
import sys
import zlib

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq
import pytest
from PIL import Image

from prebias import InputError, audit, screen
from prebias.reading.content import stream_csv
from prebias.reading.images import read_images

GY = {"outcome": "y", "group": "g"}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=80)
    g = rng.choice(["Zoë", "two words", "it's"], 80)
    return pd.DataFrame({"x": rng.normal(y).round(3), "g": g, "y": y})


def arff(table, path):
    quoted = table.g.str.replace("'", "\\'")
    rows = [f"{x}, '{g}', {y}" for x, g, y in zip(table.x, quoted, table.y, strict=True)]
    head = ["% A comment", "@RELATION t", "@attribute x real", "@attribute 'g' string"]
    path.write_text("\n".join([*head, "@attribute y {0, 1}", "", "@data", *rows, "%"]), "utf-8")


def aligned(table, path):
    rows = [f'{x:>8}  "{g}"\t {y} ' for x, g, y in table.itertuples(index=False)]
    path.write_text("\n".join(["   x  g   y", *rows]), "utf-8")


def in_parts(table, path):
    path.mkdir()
    table[:30].to_parquet(path / "0.parquet")
    table[30:][["y", "g", "x"]].astype({"y": float}).to_parquet(path / "1.parquet")
    (path / "_SUCCESS").touch()


WRITERS = {
    "t.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "t.ndjson.gz": lambda table, path: table.to_json(path, orient="records", lines=True),
    "t.dta": lambda table, path: table.to_stata(path, version=118),
    "t.arff": arff,
    "t.data": aligned,
    "parts": in_parts,
    "by-group": lambda table, path: table.to_parquet(path, partition_cols=["g"]),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(table, tmp_path, name):
    WRITERS[name](table, path := tmp_path / name)
    assert audit(path, **GY) == audit(table, **GY)
    assert screen(path, "y") == screen(table, "y")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", [{0: "no", 1: "yes"}, {1: "yes"}])
def test_stata_labels_whole_or_in_part(table, tmp_path, labels):
    table.to_stata(path := tmp_path / "t.dta", version=118, value_labels={"y": labels})
    assert audit(path, **GY) == audit(pd.read_stata(path), **GY)
    table[:0].to_stata(path, version=118)
    with pytest.raises(InputError, match="no rows"):
        audit(path, **GY)


@pytest.mark.parametrize("unknown", ["NaN", '"n/a"', "null"])
def test_json_lines_as_python_writes_them(tmp_path, unknown):
    lines = [f'{{"p": {{"g": "{g}"}}, "y": {y}}}' for g in "ab" for y in (0, 1, 1, unknown)]
    (path := tmp_path / "t.jsonl").write_text("\n".join(lines))
    result = audit(path, outcome="y", group="p.g")
    assert (result.findings[0].counts, result.missing["y"]) == ({"0": 1, "1": 2}, 2)
    path.write_text("\n".join([*lines, "", "[1]"]))
    with pytest.raises(InputError, match="Line 10 is not one JSON object"):
        audit(path, outcome="y", group="p.g")


def test_a_named_index_is_a_column_but_no_feature(table):
    assert audit(table.set_index("g"), **GY) == audit(table, **GY)
    result = screen(table.rename_axis("key"), "y")
    assert result == screen(table, "y")
    assert "Column 'key' is a saved index. It was left out." in result.notes


def test_rows_that_end_in_a_separator(table, tmp_path):
    header, *rows = table.to_csv(index=False).splitlines()
    (path := tmp_path / "t.csv").write_text("\n".join([header, *(f"{row}," for row in rows)]))
    assert audit(path, **GY) == audit(table, **GY)


def test_columns_with_no_names(tmp_path):
    (path := tmp_path / "t.csv").write_text("g,y,,,\na,y,5,6,7\nb,n,5,6,8\na,n,1,2,3\nb,y,1,2,4\n")
    assert audit(path, **GY).rows == 4
    assert screen(path, "y", ignore="unnamed 3").features == 4


@pytest.mark.parametrize(("suffix", "kind"), [("sav", "SPSS"), ("json.gz", "JSON"), ("rds", "R")])
def test_a_format_that_is_not_read_is_named(tmp_path, suffix, kind):
    (path := tmp_path / f"t.{suffix}").write_bytes(b"\0\1\2")
    with pytest.raises(InputError, match=rf"format \({kind}\) that prebias does not read"):
        audit(path, **GY)


@pytest.mark.parametrize("suffix", ["jsonl", "arff", "dta", "parquet", "xlsx", "npy", "npz"])
@pytest.mark.parametrize("content", [b"", b"g,y\na,1\n", bytes(range(256))])
def test_a_file_that_is_not_what_its_name_says(tmp_path, suffix, content):
    (path := tmp_path / f"t.{suffix}").write_bytes(content)
    with pytest.raises(InputError):
        screen(path, "y")


def test_a_stray_quotation_mark_swallows_no_row(tmp_path):
    notes = ["fine", '"opens', "x", "y", 'closes"', "fine"]
    rows = [f"{'ab'[i % 2]}\t{note}\t{i // 3}" for i, note in enumerate(notes)]
    (path := tmp_path / "t.tsv").write_text("\n".join(["g\tnote\ty", *rows]) + "\n")
    with pytest.raises(InputError, match=r"line 3 .*quotes='text'"):
        audit(path, **GY)
    assert [audit(path, quotes=role, **GY).rows for role in ("text", "cells")] == [6, 3]


def test_a_fault_early_in_a_long_file_ends_the_command_cleanly(tmp_path):
    """Arrow is then still reading ahead, and would abort the process as it exits."""
    (path := tmp_path / "t.csv").write_text("g,y\n" + "a,1\n" * 60 + "b\n" + "b,0\n" * 2 * 10**7)
    command = [sys.executable, "-m", "prebias", "audit", path, "--outcome", "y", "--group", "g"]
    for _ in range(3):
        process = subprocess.run(command, capture_output=True, text=True)
        assert (process.returncode, process.stderr[:15]) == (2, "Error: Line 62 ")


def test_arrow_holds_none_of_python_s_bytes_once_a_file_is_read():
    """If it did, a script that ended just then would abort."""
    held = []

    class Tracked(bytes):
        def __init__(self, _):
            held.append(None)

        def __del__(self):
            held.pop()

    class File(io.BytesIO):
        def read(self, size=-1):
            return Tracked(super().read(size))

    for _ in range(300):
        options = arrow_csv.ReadOptions(), {}, arrow_csv.ConvertOptions()
        batches = stream_csv(File(b"g,y\na,1\n \nb,0\n"), *options, str.isspace)
        assert sum(map(len, batches)) == 2
        assert not held


def test_line_breaks_inside_cells_are_read(table, tmp_path):
    table.assign(note="Dear Sir,\n\nno.").to_csv(tmp_path / "t.csv", index=False)
    assert audit(tmp_path / "t.csv", **GY) == audit(table, **GY)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_numbers_are_not_parsed_again(tmp_path, suffix):
    table = pd.DataFrame({"x": [1.125, 2.5] * 4, "g": list("aabb") * 2, "y": [0] * 4 + [1] * 4})
    if suffix == "xlsx":
        table["x"] = ["1,5", *table.x[1:]]
    getattr(table, "to_excel" if suffix == "xlsx" else "to_parquet")(
        path := tmp_path / f"t.{suffix}"
    )
    assert audit(path, where="x<2", decimal=",", **GY).rows == 4


def test_periods_keep_their_names(tmp_path):
    years = pd.PeriodIndex(["2020", "2021"] * 2, freq="Y")
    pd.DataFrame({"g": years, "y": [0, 0, 1, 1]}).to_parquet(path := tmp_path / "t.parquet")
    (finding,) = audit(path, **GY).findings
    assert {finding.group, finding.reference} == {"2020", "2021"}


def test_formulas_with_no_saved_values_are_named(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Data")
    for row in (["g", "y", "ratio"], *(["ab"[i % 2], i // 2, f"=B{i + 2}/2"] for i in range(4))):
        sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=r"'ratio' .* formulas with no saved values"):
        screen(path, "y")
    assert screen(path, "y", ignore="ratio").features == 2
    assert audit(path, **GY).rows == 4


def test_embeddings_in_every_form(tmp_path):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=60)
    vectors = rng.normal(labels[:, None], size=(60, 8)).round(2)
    expected = screen(vectors, labels)
    table = pd.DataFrame({"v": vectors.tolist(), "y": labels})
    table.to_parquet(tmp_path / "t.parquet")
    table.to_csv(tmp_path / "t.csv", index=False)
    table.assign(v=list(vectors)).to_csv(tmp_path / "printed.csv", index=False)
    table.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    for name in ("t.parquet", "t.csv", "printed.csv", "t.jsonl"):
        assert screen(tmp_path / name, "y") == expected
    np.save(path := tmp_path / "X_test.npy", vectors)
    np.save(tmp_path / "y_train.npy", 1 - labels)
    with pytest.raises(InputError, match="no labels beside"):
        screen(path)
    np.save(tmp_path / "y_test.npy", labels)
    table.y.to_csv(tmp_path / "truth.csv", index=False)
    for given in (None, "y_test", tmp_path / "truth.csv", labels):
        assert screen(path, given) == expected


def test_lists_of_unequal_length_are_refused():
    with pytest.raises(InputError, match="lists of numbers of one length"):
        screen({"v": [[1, 2], [3]], "y": [0, 1]}, "y")


def save_images(folder, images, labels, suffix="png"):
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / label / f"{index}.{suffix}")


LABELS = ["cat", "dog"] * 20
SHADES = np.random.default_rng(0).random((40, 8, 8)) + 3 * (np.arange(40) % 2)[:, None, None]
GREY = (SHADES * 60).astype("u1")


@pytest.mark.parametrize(
    ("images", "suffix"),
    [
        ((SHADES + 1000).astype("f4"), "tif"),
        ((SHADES - 9).astype("f4"), "tif"),
        (GREY.astype("u2"), "png"),
        (GREY.astype("u2") * 200, "pgm"),
        (np.stack([np.full_like(GREY, 255)] * 3 + [GREY], axis=-1), "png"),
    ],
)
def test_images_keep_their_signal_at_any_depth(tmp_path, images, suffix):
    save_images(tmp_path, images, LABELS, suffix)
    result = screen(tmp_path)
    assert result == screen(images, LABELS)
    assert result.classes[0].forecast_recall > 0.99


def test_16_bit_colour_is_read_whole(tmp_path):
    """Pillow cannot write such a file, so this follows the PNG specification."""

    def chunk(kind, data):
        return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    pixels = np.random.default_rng(0).integers(2**16, size=(4, 5, 3)).astype(">u2")
    header = chunk(b"IHDR", (5).to_bytes(4) + (4).to_bytes(4) + bytes([16, 2, 0, 0, 0]))
    rows = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + rows + chunk(b"IEND", b""))
    assert np.array_equal(read_images([str(tmp_path / "a.png")], None)[0], pixels)


def test_splits_are_no_classes(tmp_path):
    save_images(tmp_path / "train", GREY[:30], LABELS[:30])
    save_images(tmp_path / "test", GREY[30:], LABELS[30:])
    result = screen(tmp_path)
    assert result == screen(GREY[:30], LABELS[:30])
    assert (result.rows_in, result.ledger[0].rows) == (40, 10)


def test_folder_names_are_exact_and_an_empty_one_is_named(tmp_path):
    save_images(tmp_path, GREY, ["train", "test", "NA", "a "] * 10)
    (tmp_path / "bird").mkdir()
    result = screen(tmp_path)
    assert {each.name for each in result.classes} == {"train", "test", "NA", "a"}
    assert "'bird'" in result.notes[0]


def test_every_unreadable_image_is_named(tmp_path):
    save_images(tmp_path, GREY, LABELS)
    (tmp_path / "cat/empty.jpg").touch()
    (tmp_path / "dog/cut.png").write_bytes((tmp_path / "dog/1.png").read_bytes()[:60])
    with pytest.raises(InputError, match=r"empty\.jpg is unreadable.*cut\.png is unreadable"):
        screen(tmp_path)


def test_limits_hold_before_the_data_is_loaded(tmp_path, capped):
    zeros = pa.repeat(0.0, 2**20)
    pq.write_table(pa.table({f"x{i}": zeros for i in range(1026)}), tmp_path / "wide.parquet")
    with pq.ParquetWriter(
        tmp_path / "lists.parquet", pa.schema({"x0": "f8", "v": pa.list_(pa.int8())})
    ) as file:
        file.write_table(pa.table({"x0": [0.0], "v": [[0] * 1025]}, file.schema))
        file.write_table(pa.table({"x0": zeros, "v": pa.nulls(2**20)}).cast(file.schema))
    for name in ("wide", "lists"):
        code = f"import prebias; prebias.screen({str(tmp_path / name)!r} + '.parquet', 'x0')"
        assert "past the limit of 1,073,741,824 values" in capped(code)
