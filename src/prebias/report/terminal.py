"""Blocks in the terminal, results as JSON, and the progress bar."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text as Styled

from prebias.report.content import TONES, Block, Grid, Heading, Text
from prebias.report.words import printable

_STYLES = {"good": "blue", "fair": "yellow", "bad": "bold red", "lead": "bold"}
_QUIET_SECONDS = 0.5


def _table(grid: Grid, width: int) -> Table:
    shown = list(range(len(grid.header)))
    needed = sum(max(map(len, column)) + 2 for column in zip(grid.header, *grid.rows, strict=True))
    if grid.spare is not None and needed - 2 > width:
        shown.remove(grid.spare)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index in shown:
        justify: Any = "right" if index in grid.numeric else "left"
        table.add_column(Styled(printable(grid.header[index])), justify=justify, overflow="fold")
    for row in grid.rows:
        cells = [Styled(printable(cell)) for cell in row]
        if grid.verdict is not None:
            cells[grid.verdict].stylize(_STYLES.get(TONES.get(row[grid.verdict], ""), ""))
        table.add_row(*(cells[index] for index in shown))
    return table


def as_text(blocks: Sequence[Block]) -> str:
    """Text, headings and tables. Piped text is not wrapped, so that it can be searched."""
    piped = not sys.stdout.isatty()
    console = Console(width=160 if piped else None)
    with console.capture() as captured:
        for index, block in enumerate(blocks):
            if isinstance(block, Heading):
                console.print(Styled("\n" + printable(block.text), "bold"), soft_wrap=piped)
            elif isinstance(block, Text):
                if index and isinstance(blocks[index - 1], Grid):
                    console.print()
                style = _STYLES.get(block.style, "")
                console.print(Styled(printable(block.text), style), soft_wrap=piped)
            elif isinstance(block, Grid):
                console.print("", _table(block, console.width))
    return captured.get()


def plain(value: Any) -> Any:
    """A result as dicts and lists. Infinity is null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if names := getattr(value, "__dataclass_fields__", None):
        return {name: plain(getattr(value, name)) for name in names}
    return value


def as_json(result: Any) -> str:
    return json.dumps(plain(result), allow_nan=False) + "\n"


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A callback that draws a bar on standard error, if that is a terminal and the work is long."""
    start = time.monotonic()
    bar: Any = None
    with ExitStack() as stack:

        def update(stage: str, done: int, total: int) -> None:
            nonlocal bar
            if not bar and sys.stderr.isatty() and time.monotonic() - start > _QUIET_SECONDS:
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(stage)
            if bar:
                bar.update(bar.task_ids[0], description=stage, completed=done, total=total)

        yield update
