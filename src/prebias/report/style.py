"""One style for every figure."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from prebias.files import atomic
from prebias.report.fonts import families
from prebias.report.pages import data_uri
from prebias.report.words import short

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#8C8C8C",
)
COLOURS = (BLUE, RED, GREEN, PURPLE, ORANGE)
MARKERS = "os^Dv"
WIDTH = 7.2  # Inches: two columns of a journal.

_UNDATED = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "figure.labelsize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.1,
    "savefig.dpi": 170,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "prebias",
    "text.parse_math": False,  # A class may be named $x_1$.
}


@contextmanager
def styled(names: str = "") -> Iterator[None]:
    """`names` holds the user's text in a figure, so that fonts for its scripts can be found."""
    style = _STYLE
    if len(fonts := families(names)) > 1:  # Not every installed font can be embedded as TrueType.
        style = style | {"font.family": fonts, "pdf.fonttype": 3}
    with rc_context(style):
        yield


class NotebookFigure(Figure):
    """A notebook shows a plain figure only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=110)
        return buffer.getvalue()


def panels(
    height: float, rows: int = 1, columns: int = 1, title: str = "", **options: Any
) -> tuple[Figure, Any]:
    figure = NotebookFigure((WIDTH, height), layout="constrained")
    if title:
        figure.suptitle(short(title, 85), x=0.01, ha="left")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def legend_below(figure: Figure, axes: Any, columns: int = 4) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def error_bars(value: Any, low: Any, high: Any) -> np.ndarray:
    return np.maximum(np.nan_to_num([np.subtract(value, low), np.subtract(high, value)]), 0)


def log_axis(axes: Any, ticks: Sequence[float]) -> None:
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:,.0f}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def save(draw: Callable[[], Figure], stem: Path, names: str = "") -> None:
    """Write a figure as PNG, PDF and SVG, with no date in any."""
    with styled(names):
        figure = draw()
        for kind, metadata in _UNDATED.items():
            with atomic(f"{stem}.{kind}") as partial:
                figure.savefig(partial, format=kind, metadata=metadata)
            figure.set_layout_engine("none")  # Laying out is half the cost: do it once.


def inline(draw: Callable[[], Figure]) -> str:
    """A figure as an SVG data URI. The browser sets its text, in any script."""
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw().savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None})
    return data_uri(buffer.getvalue(), "image/svg+xml")
