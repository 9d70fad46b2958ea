"""A heat map with one cell for each pair of classes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from prebias.report.style import panels
from prebias.report.words import short

MAP_CLASSES = 20


def pair_map(title: str, classes: Sequence[str], values: np.ndarray, label: str) -> Figure:
    """Draw the lower triangle of classes × classes. NaN is left blank."""
    values = values[1:, :-1]
    figure, (axes,) = panels(min(4.2, 1.8 + 0.3 * len(classes)), title=title)
    scale = PowerNorm(0.5, 0, max(np.nanmax(values), 0.1))
    figure.colorbar(axes.imshow(values, cmap="Blues", norm=scale, aspect="auto"), label=label)
    for row, column in np.argwhere(np.isfinite(values)):
        value = values[row, column]
        ink, size = "white" if scale(value) > 0.65 else "black", min(8, 110 / len(classes))
        axes.text(column, row, f"{value:.1f}", ha="center", va="center", color=ink, size=size)
    names = [short(name, 20) for name in classes]
    tilt = {"rotation": 40, "ha": "right"} if max(map(len, names)) > 3 else {}
    axes.set_xticks(range(len(names) - 1), names[:-1], **tilt)
    axes.set_yticks(range(len(names) - 1), names[1:])
    axes.set(xlabel="One class", ylabel="The other class")
    return figure
