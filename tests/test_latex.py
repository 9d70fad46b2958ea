import shutil
import subprocess

import pytest

from prebias.report.content import Grid, Heading
from prebias.report.pages import write_page

AWKWARD = [r"\input{other}", "50% & $5_a #1 ^~", "[2cm]", "*", "−0.5 κ α √ ≈ ≤ ρ × é <b>"]


@pytest.fixture
def tables(tmp_path):
    grid = Grid(["Name", "n"], [[text, "1"] for text in AWKWARD], numeric=(1,))
    write_page(path := tmp_path / "tables.tex", "A title}", [Heading("100%"), grid])
    return path


def test_text_stays_text(tables):
    text = tables.read_text()
    assert r"\input" not in text
    assert r"\caption{100\%}" in text and r"\begin{tabular}{lr}" in text
    assert r"50\% \& \$5\_a \#1 \textasciicircum{}\textasciitilde{} & 1 \\" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles(tables):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", tables.name]
    process = subprocess.run(command, cwd=tables.parent, capture_output=True, errors="replace")
    assert process.returncode == 0, process.stdout
