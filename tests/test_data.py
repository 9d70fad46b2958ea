"""Downloads against a loopback server, the IDX reader, and input that expands."""

import gzip
import hashlib
import io
import socket
import struct
import time
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import idx_bytes, serving

from prebias import InputError
from prebias.reading.idx import read_idx
from prebias.research.data import fetch as fetching
from prebias.research.data.fetch import fetch, verify

CONTENT = bytes(range(256)) * 50
SHA256 = hashlib.sha256(CONTENT).hexdigest()
PACKED = gzip.compress(CONTENT)


@pytest.fixture(autouse=True)
def no_pause_between_tries(monkeypatch):
    monkeypatch.setattr(fetching, "RETRY", fetching.RETRY.new(backoff_factor=0))


def answer(handler):
    kind = handler.path.split("/")[1]
    body = {"html": b"<html>Sign in</html>", "other": gzip.compress(b"other")}.get(kind, PACKED)
    if kind == "all.zip":
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("f.gz", PACKED)
        body = buffer.getvalue()
    handler.send_response(403 if kind == "forbidden" else 200)
    handler.send_header("Content-Length", str(len(body)))
    handler.end_headers()
    handler.wfile.write(body[: len(body) // 2] if kind == "half" else body)


@pytest.mark.parametrize("good", ["good/", "all.zip"])
def test_bad_addresses_are_passed_over(tmp_path, good):
    with serving(answer) as url:
        addresses = [f"{url}/{kind}" for kind in ("forbidden/", "html/", "half/", "other/", good)]
        fetch(tmp_path / "f.gz", source="s", sha256=SHA256, addresses=addresses, mirror=None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [PACKED]


def test_with_no_good_source_nothing_is_kept(tmp_path):
    with (
        serving(answer) as url,
        pytest.raises(InputError, match=r"(?s)403.*PREBIAS_MIRROR.*make demo"),
    ):
        addresses = [f"{url}/half/", f"{url}/forbidden/"]
        fetch(
            tmp_path / "f.gz", source="s", sha256=SHA256, addresses=addresses, mirror=f"{url}/html"
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fault", ["502", "half", "silence", "hang up"])
def test_a_passing_fault_is_tried_again(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(fetching, "READ_SECONDS", 0.5)
    asked = []

    def flaky(handler):
        asked.append(handler.path)
        if len(asked) > 2 or fault == "half":
            handler.path = "/good" if len(asked) > 2 else "/half"
            answer(handler)
        elif fault == "502":
            handler.send_error(502)
        elif fault == "silence":
            time.sleep(1)

    with serving(flaky) as url:
        fetch(tmp_path / "f.gz", source="s", sha256=SHA256, addresses=[f"{url}/"], mirror=None)
    assert len(asked) == 3
    assert (tmp_path / "f.gz").read_bytes() == PACKED


def test_a_slow_answer_is_waited_for_and_progress_is_shown(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(fetching, "CONNECT_SECONDS", 0.2)
    monkeypatch.setattr(fetching, "PROGRESS_SECONDS", 0)
    content = bytes(300_000)

    def slow(handler):
        time.sleep(0.5)
        handler.send_response(200)
        handler.send_header("Content-Length", str(len(content)))
        handler.end_headers()
        handler.wfile.write(content)

    with serving(slow) as url:
        sha256 = hashlib.sha256(content).hexdigest()
        fetch(tmp_path / "f", source="s", sha256=sha256, addresses=[f"{url}/"], mirror=None)
    assert {"f: 0.1 of 0.3 MB", "f: 0.3 of 0.3 MB received"} <= {
        *capsys.readouterr().out.split("\n")
    }


def test_an_address_that_cannot_be_reached_is_not_tried_again(tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(type(fetching.RETRY), "sleep", lambda *_: pauses.append(1))
    with socket.socket() as closed, pytest.raises(InputError, match="refused"):
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        fetch(tmp_path / "f.gz", source="s", sha256=SHA256, addresses=[address], mirror=None)
    assert not pauses


@pytest.mark.parametrize("spelt", [str, Path.as_uri])
def test_the_mirror_comes_first_and_any_gzip_passes(tmp_path, spelt):
    (tmp_path / "s").mkdir()
    (tmp_path / "s" / "f.gz").write_bytes(repacked := gzip.compress(CONTENT, 1, mtime=1))
    with serving(answer) as url:
        fetch(
            tmp_path / "f.gz",
            source="s",
            sha256=SHA256,
            addresses=[f"{url}/good/"],
            mirror=spelt(tmp_path),
        )
    assert verify(tmp_path / "f.gz", SHA256).read_bytes() == repacked != PACKED
    (tmp_path / "f.gz").write_bytes(repacked[:-20])
    with pytest.raises(InputError, match="corrupt"):
        verify(tmp_path / "f.gz", SHA256)


ARRAYS = arrays.arrays(
    st.sampled_from(["u1", "i2", "i4", "f4", "f8"]), arrays.array_shapes(min_side=0)
)


@given(ARRAYS, st.booleans())
def test_idx_round_trip(tmp_path_factory, array, packed):
    path = tmp_path_factory.getbasetemp() / ("a.gz" if packed else "a")
    path.write_bytes((gzip.compress if packed else bytes)(idx_bytes(array)))
    np.testing.assert_array_equal(read_idx(path), array, strict=True)


@given(ARRAYS, st.data())
def test_idx_of_the_wrong_length_is_refused(tmp_path_factory, array, data):
    content = idx_bytes(array)
    length = data.draw(st.integers(0, len(content) + 3).filter(lambda n: n != len(content)))
    (path := tmp_path_factory.getbasetemp() / "b").write_bytes((content + b"abc")[:length])
    with pytest.raises(InputError):
        read_idx(path)


@given(st.binary(max_size=3), st.binary(max_size=40))
def test_any_bytes_are_read_exactly_or_refused(tmp_path_factory, start, rest):
    content = b"\0\0\x08"[len(start) :] + start + rest
    (path := tmp_path_factory.getbasetemp() / "c").write_bytes(content)
    try:
        assert read_idx(path).nbytes < len(content)
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize(
    ("rows", "message"), [(2**32 - 1, "past the limit"), (600_000, "but the file holds 4")]
)
def test_an_idx_header_that_claims_too_much(tmp_path, capped, rows, message):
    (path := tmp_path / "a.gz").write_bytes(
        gzip.compress(struct.pack(">4I", 0x803, rows, 28, 28) + b"1234")
    )
    assert message in capped(f"from prebias.reading.idx import *; read_idx(Path({str(path)!r}))")


@pytest.mark.parametrize("name", ["t.npz", "t.xlsx", "t.csv.zip", "t.csv.gz"])
def test_an_archive_that_expands_is_refused(tmp_path, capped, name):
    path, block = tmp_path / name, (b"a," + b"1" * 1021 + b"\n") * 2**14
    if name.endswith(".gz"):
        path.write_bytes(gzip.compress(b"g,y\n") + gzip.compress(block) * 300)
    else:
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("y.npy", "w") as member,
        ):
            for _ in range(33):
                member.write(block)
    call = (
        f"screen({str(path)!r}, 'y')"
        if "npz" in name
        else f"audit({str(path)!r}, outcome='y', group='g')"
    )
    assert "expands past the limit" in capped(f"import prebias; prebias.{call}")


@pytest.mark.parametrize("side", [9000, 60_000])
def test_an_image_that_expands_is_refused(tmp_path, capped, side):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0))
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "x.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(999)))
    )
    assert "past the limit of 64,000,000 pixels" in capped(
        f"import prebias; prebias.screen({str(tmp_path)!r})"
    )
