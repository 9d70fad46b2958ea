"""The blocks that a page or a terminal summary is made of. All text in them is plain."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass
class Text:
    kind: ClassVar[str] = "text"
    text: str
    style: str = ""  # "lead" or "note".


@dataclass
class Heading:
    kind: ClassVar[str] = "heading"
    text: str
    level: int = 2


@dataclass
class Grid:
    """A table. Columns in `numeric` are set right; the column `verdict` is coloured.

    A terminal that is too narrow leaves out the column `spare`.
    """

    kind: ClassVar[str] = "grid"
    header: list[str]
    rows: list[list[str]]
    numeric: tuple[int, ...] = ()
    verdict: int | None = None
    spare: int | None = None


@dataclass
class Picture:
    """`source` is a file's path relative to the page, or a data URI."""

    kind: ClassVar[str] = "picture"
    source: str
    caption: str


@dataclass
class Folded:
    kind: ClassVar[str] = "folded"
    summary: str
    blocks: list[Block] = field(default_factory=list)


Block = Text | Heading | Grid | Picture | Folded

REFERENCE = "reference"
TONES = {
    "reproduced": "good",
    "no difference found": "good",
    "under the minimum gap": "good",
    "passes": "good",
    "yes": "good",
    "inconclusive": "fair",
    "cannot tell": "fair",
    "differs": "fair",
    "too small to judge": "fair",
    "too few rows": "fair",
    "outnumbered": "fair",
    "not reproduced": "bad",
    "no": "bad",
    "flagged": "bad",
    "differs in some strata": "bad",
    "fails": "bad",
    "overlap": "bad",
    "base rate": "bad",
    "weaker features": "bad",
}
