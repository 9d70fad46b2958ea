"""Imports run one way, down the layers that docs/architecture.md lists."""

import ast

import pytest
from support import ROOT

BASE = {"errors", "files", "seeds"}
INPUT = BASE | {"reading", "columns"}
ANALYSES = INPUT | {"stats", "grouping", "measures", "auditing", "screening"}
MAY_IMPORT = {
    "errors": set(),
    "files": {"errors"},
    "seeds": set(),
    "reading": BASE,
    "columns": BASE | {"reading"},
    "stats": BASE,
    "measures": BASE,
    "grouping": INPUT | {"stats"},
    "auditing": INPUT | {"stats", "grouping"},
    "screening": INPUT | {"stats", "grouping", "measures"},
    "report": ANALYSES,
    "library": ANALYSES | {"report", "__version__"},
    "research": ANALYSES | {"report"},
    "cli": BASE | {"report", "library", "__version__"},
    "__init__": ANALYSES | {"library"},
    "__main__": {"cli"},
}
PACKAGE = ROOT / "src/prebias"


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import."
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize(
    "layer", sorted({p.stem for p in PACKAGE.iterdir()} - {"py", "__pycache__"})
)
def test_imports_run_one_way(layer):
    for path in (*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")):
        for top, *inner in imported(path):
            assert top != "snakemake", path
            assert top not in ("tensorflow", "keras") or layer == "research", path
            assert top != "prebias" or inner[0] in MAY_IMPORT[layer] | {layer}, (path, inner)
