"""A hash of a script and of all the package's code that it imports.

Comments, docstrings and formatting do not count.
"""

import ast
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from prebias.research.pipeline.fingerprints import contents, digest

_PACKAGE = Path(__file__).parents[2]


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


def _module_file(name: str) -> Path | None:
    """The file of one of the package's modules, or of the module that defines a dotted name."""
    top, *inner = name.split(".")
    if top != _PACKAGE.name:
        return None
    path = _PACKAGE.joinpath(*inner)
    for file in (path / "__init__.py", path.with_suffix(".py")):
        if file.is_file():
            return file
    return _module_file(name.rpartition(".")[0])


def _data_beside(file: Path) -> dict[str, Path]:
    return {
        path.name: path
        for path in file.parent.iterdir()
        if path.suffix != ".py" and not (path / "__init__.py").exists()
    }


def _named_in(file: Path, tree: ast.AST) -> Iterator[Path | None]:
    data = _data_beside(file)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (_module_file(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (_module_file(f"{node.module}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield data.get(node.value)


@cache
def _read(file: Path) -> tuple[str, frozenset[Path]]:
    """A file's hash, with the modules that it imports and the data beside it that it names."""
    if file.suffix != ".py":
        return contents(str(file)), frozenset()
    tree = ast.parse(file.read_bytes())
    return digest(_meaning(tree)), frozenset(filter(None, _named_in(file, tree)))


def used_files(script: Path, without: Collection[str] = ()) -> set[Path]:
    """The script and all that it uses, however indirectly.

    `without` names files and folders of the package that are neither counted nor followed.
    """
    used, waiting = set(), [script]
    while waiting:
        file = waiting.pop()
        if file not in used and not any(file.is_relative_to(_PACKAGE / part) for part in without):
            used.add(file)
            waiting += _read(file)[1]
    return used


def code_hash(script: Path, without: Collection[str] = ()) -> str:
    return digest(sorted(_read(file)[0] for file in used_files(script, without)))
