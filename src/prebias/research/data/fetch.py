"""Download a file from the first source that has the right content."""

import gzip
import hashlib
import io
import os
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError, ProtocolError, ReadTimeoutError

from prebias.errors import InputError
from prebias.files import PathLike, atomic
from prebias.reading.limits import check_archive, check_expansion

# A server that is slow or fails gets time and further tries. One that cannot be reached gets
# neither, so that a machine with no network is told so at once.
CONNECT_SECONDS, READ_SECONDS = 4, 30
RETRY = Retry(
    total=3,
    connect=0,
    other=0,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=30,
    raise_on_status=False,
)
PROGRESS_SECONDS = 2
MAX_DOWNLOAD = 2**30
_DAMAGE = (OSError, EOFError, zlib.error)


def _blocks(file: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(2**20), b"")


def content_hash(path: Path, *, gzipped: bool) -> str:
    """SHA-256 of the decompressed content, so that any mirror's gzip passes."""
    digest, size = hashlib.sha256(), 0
    with gzip.open(path) if gzipped else path.open("rb") as file:
        for block in _blocks(file):
            size += len(block)
            check_expansion(path, size)
            digest.update(block)
    return digest.hexdigest()


def verify(path: PathLike, sha256: str) -> Path:
    """A downloaded file, once its content is known to be still right."""
    path = Path(path)
    try:
        if content_hash(path, gzipped=path.suffix == ".gz") == sha256:
            return path
        cause = "its SHA-256 has changed"
    except _DAMAGE as error:
        cause = str(error)
    raise InputError(f"The cached file {path} is corrupt: {cause}. Delete it and run again.")


def _write(blocks: Iterable[bytes], partial: Path) -> None:
    with partial.open("wb") as target:
        for block in blocks:
            target.write(block)
            if target.tell() > MAX_DOWNLOAD:
                raise InputError(f"larger than the limit of {MAX_DOWNLOAD // 2**20:,} MB")


def _with_progress(response: requests.Response, name: str) -> Iterator[bytes]:
    """The body as it was sent. Progress goes line by line, since jobs share the terminal."""
    length = response.headers.get("Content-Length", "")
    total = f" of {int(length) / 1e6:.1f}" if length.isdecimal() else ""
    done, shown = 0, time.monotonic()
    for block in response.raw.stream(2**14, decode_content=False):
        yield block
        done += len(block)
        if time.monotonic() - shown > PROGRESS_SECONDS:
            print(f"{name}: {done / 1e6:.1f}{total} MB", flush=True)
            shown = time.monotonic()
    print(f"{name}: {done / 1e6:.1f}{total} MB received", flush=True)


def _download(address: str, name: str, partial: Path) -> None:
    print(f"{name}: asking {urlsplit(address).hostname}", flush=True)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        retry = RETRY
        while True:
            with session.get(
                address,
                headers={"Accept-Encoding": "identity"},
                stream=True,
                timeout=(CONNECT_SECONDS, READ_SECONDS),
                verify=os.environ.get("SSL_CERT_FILE") or True,
            ) as response:
                response.raise_for_status()
                try:
                    return _write(_with_progress(response, name), partial)
                except (ProtocolError, ReadTimeoutError) as error:  # The adapter stops at headers.
                    retry = retry.increment("GET", address, error=error)
                    retry.sleep()


def _copy(address: str, name: str, partial: Path) -> None:
    if address.startswith("file://"):
        address = url2pathname(urlsplit(address).path)
    if "://" in address:
        _download(address, name, partial)
    else:
        with Path(address).open("rb") as source:
            _write(_blocks(source), partial)
    if address.endswith(".zip") and not name.endswith(".zip"):
        check_archive(partial)
        with zipfile.ZipFile(partial) as archive:
            content = archive.read(name)
        partial.write_bytes(content)


def fetch(
    target: PathLike, *, source: str, sha256: str, addresses: Sequence[str], mirror: str | None
) -> None:
    """Fetch `target` from the mirror, or else from each address in turn.

    A mirror is a folder or URL laid out as `<source>/<file>`. An address is a prefix for the
    file's name, or a zip archive that holds the file.
    """
    name = Path(target).name
    candidates = [each if each.endswith(".zip") else each + quote(name) for each in addresses]
    if mirror and "://" in mirror:
        candidates.insert(0, f"{mirror.rstrip('/')}/{quote(source)}/{quote(name)}")
    elif mirror:
        candidates.insert(0, str(Path(mirror).expanduser() / source / name))
    failures = []
    with atomic(target) as partial:
        partial.touch()  # An unwritable folder is not a source's fault.
        for address in candidates:
            try:
                _copy(address, name, partial)
                if content_hash(partial, gzipped=name.endswith(".gz")) == sha256:
                    return
                cause = "wrong content (its SHA-256 differs)"
            except (
                *_DAMAGE,
                HTTPError,
                zipfile.BadZipFile,
                KeyError,
                ValueError,
            ) as error:
                cause = str(error)
            failures.append(f"  {address}: {cause}\n")
        raise InputError(
            f"Could not fetch {source}/{name}.\n{''.join(failures)}"
            f"Set PREBIAS_MIRROR (or `mirror` in the config) to a folder or URL that holds "
            f"{source}/{name}, or run `make demo`, which needs no download."
        )
