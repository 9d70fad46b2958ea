"""Blocks as a self-contained HTML page or as Markdown, and their tables as LaTeX."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from prebias.files import PathLike, write_text
from prebias.report.content import TONES, Block
from prebias.report.latex import captioned_tables, escaped
from prebias.report.words import printable


def data_uri(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _render(template: str, title: str, blocks: Sequence[Block], folder: Path) -> str:
    def embedded(source: str) -> str:
        if source.startswith("data:"):
            return source
        return data_uri((folder / source).read_bytes(), "image/png")

    templates = Environment(
        loader=PackageLoader("prebias.report", "templates"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["embedded"] = embedded
    templates.filters["plain"] = lambda text: re.sub(
        r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", printable(text)
    )
    templates.filters["latex"] = escaped
    return templates.get_template(template).render(
        title=title, blocks=blocks, tables=captioned_tables(blocks), tones=TONES
    )


def write_page(path: PathLike, title: str, blocks: Sequence[Block]) -> None:
    """Markdown for .md, the tables alone for .tex, and otherwise HTML with its pictures inside."""
    template = {".md": "page.md", ".tex": "page.tex"}.get(Path(path).suffix, "page.html")
    write_text(path, _render(template, title, blocks, Path(path).parent))


def notebook_cell(blocks: Sequence[Block]) -> str:
    """HTML whose style reaches nothing around it."""
    return _render("cell.html", "", blocks, Path())
