"""Short hashes of settings, code and files, and safe file names."""

import ast
import hashlib
import json
import os
import re
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]


def digest(*values: object) -> str:
    """A hash of JSON-like values, in which the order of a mapping's keys does not count."""
    text = json.dumps(values, default=repr, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _files(path: Path) -> list[Path]:
    """The file, or the folder's files without hidden ones and caches."""
    if not path.is_dir():
        return [path]
    files = []
    for parent, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(files)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _meaning(node: object) -> object:
    """A syntax tree as lists. Unlike `ast.dump`, it is the same under every Python."""
    if isinstance(node, list):
        return [_meaning(each) for each in node if not _is_docstring(each)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST):
        fields = {name: _meaning(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {k: v for k, v in fields.items() if v not in (None, [])}]
    return node


def source_hash(source: str) -> str:
    """A hash of Python code that ignores comments, docstrings and formatting."""
    return digest(_meaning(ast.parse(source)))


@cache
def _code_hash(file: Path) -> str:
    text = file.read_text("utf-8")
    return source_hash(text) if file.suffix == ".py" else digest(text)


def code(*parts: str) -> str:
    """A hash of these files and folders of the package."""
    return digest([_code_hash(file) for part in parts for file in _files(_PACKAGE / part)])


def _bytes_hash(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def contents(path: str) -> str:
    """A hash of what a user's file holds, or of the names and contents of a folder's files."""
    files = _files(Path(path))
    return digest([(file.relative_to(path).as_posix(), _bytes_hash(file)) for file in files])


@cache
def installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def slug(name: str) -> str:
    """The name as a file name: itself if it is plain, or else its letters and a hash."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        return name
    letters = re.sub(r"[^A-Za-z0-9]+", "-", name)[:40].strip("-")
    return f"{letters or 'x'}-{digest(name)[:8]}"
