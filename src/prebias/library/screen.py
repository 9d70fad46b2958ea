"""`prebias.screen` and its result."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from prebias.errors import call_with
from prebias.library import arguments
from prebias.library.arguments import Name, Names, TableLike, Values
from prebias.library.shown import Shown
from prebias.report import screen_summary
from prebias.report.content import Block
from prebias.screening.embedding import Embedder
from prebias.screening.features import Choices
from prebias.screening.labelled import load
from prebias.screening.screen import ScreeningFields, run_screen

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(repr=False)
class Screening(Shown, ScreeningFields):
    """What `prebias.screen` forecast.

    Attributes
    ----------
    classes : list of ClassForecast
        Each class's forecast recall, with the cause and advice if it is at risk. Worst first.
    pairs : list of PairMeasures
        How far each two classes are confused and separable. Worst first.
    suspects : list of Suspect
        Columns that give the class away. The forecast is without them, unless they are kept.
    rows_in, rows : int
        The rows that came in, and those that were used.
    ledger : list of Entry
        All that was left out, merged or taken as missing.
    used : numpy.ndarray of bool
        Whether each row of the input was used.
    """

    _title = "Screening"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each class, worst first. `confused_with` is its main rival.

        Each kind of model has a column.
        """
        import pandas as pd

        return pd.DataFrame(
            {name: value for name, value in vars(each).items() if name != "by_model"}
            | {"confused_with": next(iter(each.confused_with), None), **each.by_model}
            for each in self.classes
        )

    def _with_embed(self) -> str:
        return call_with("screen", self._source, "embed")

    def _summary(self) -> list[Block]:
        return screen_summary.terminal_blocks(self, self._with_embed())

    def _page(self) -> list[Block]:
        from prebias.report.screen_page import page_blocks

        return page_blocks(self, self._with_embed())

    def _figure(self) -> "Figure":
        from prebias.report.screen_page import recalls_figure

        return recalls_figure(self)


def screen(
    features: "ArrayLike | TableLike",
    labels: "ArrayLike | Name | None" = None,
    *,
    ignore: Names = None,
    keep: Names = None,
    unit: Name | None = None,
    embed: bool | str | os.PathLike[str] = False,
    all_pairs: bool = False,
    missing: Values = None,
    types: Mapping[Any, Literal["number", "code", "word", "text"]] | None = None,
    columns: Names = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: Literal[".", ","] | None = None,
    quotes: Literal["cells", "text"] | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Screening:
    """Forecast each class's recall under a decent model, and say why the weak ones are weak.

    Light models are fitted in folds, with copies and the rows of one person held out together.

    Parameters
    ----------
    features : array, sparse matrix, list of texts, DataFrame or path
        An array has a row for each case; with three axes or more it is pixels. A path may be a
        table, an NPZ or NPY file, or a folder with a subfolder of images for each class.
    labels : array or str, optional
        A label for each row, or the name of the column, NPZ array or file that holds them.
        Images need none, and nor do arrays whose labels have a usual name such as "y".
    ignore : str or list of str, optional
        Columns that are not features. An array's are named "column 1" and so on.
    keep : str or list of str, optional
        Columns that are features, though they give the class away or look like IDs.
    unit : str, optional
        A column that names the person, where each has several rows. By default, an ID that
        repeats, if there is one. "none" takes all rows as independent, even copies.
    embed : bool, str or path
        Use a pretrained model's features of text or images: True for the default model, or a
        name on the Hugging Face hub, or a folder. It needs the extra `embed`.
    all_pairs : bool
        With over 20 classes, list every pair and not only those that are confused.
    missing : str or list, optional
        Further words or numbers that mean "missing", in any column of a table.
    types : dict, optional
        What a column holds: "number", "word", "text", or "code" to keep every spelling apart.
    columns : list of str, optional
        Names for the columns of a file that has no header.
    sheet : str, optional
        The sheet of a workbook, if several have these columns.
    encoding : str
        The encoding of a text file.
    decimal : {".", ","}, optional
        The decimal mark, where a column's text does not settle it.
    quotes : {"cells", "text"}, optional
        Whether quotation marks enclose cells or are ordinary text, where that is in doubt.
    progress : callable, optional
        Called now and then with a stage's name, the work done and the total.

    Returns
    -------
    Screening
        The `classes`, `pairs` and `ledger`, with `to_frame()`, `plot()` and `report(path)`.

    Raises
    ------
    InputError
        If the input cannot be read, or has two fair readings. The message names the cause.

    References
    ----------
    Schneider et al. (2019), "Identifying Indicators of Bias in Data Analysis Using
    Proportionality and Separability Metrics", for the measures of balance and of pairs.

    Examples
    --------
    >>> result = screen([[0.0], [0.2], [0.4], [9.0], [9.2], [9.4]], list("aaabbb"))
    >>> [(each.name, round(each.forecast_recall, 2)) for each in result.classes]
    [('a', 1.0), ('b', 1.0)]
    """
    reading = arguments.reading(
        columns=columns,
        sheet=sheet,
        encoding=encoding,
        quotes=quotes,
        decimal=decimal,
        missing=missing,
        types=types,
    )
    if labels is not None and not np.iterable(labels):  # Such as a column named 7, or a path.
        labels = str(labels)
    opening, embedding, forecasting = (
        partial(progress, stage) if progress else None
        for stage in ("Reading images", "Embedding", "Forecasting")
    )
    model = os.fspath(embed) if isinstance(embed, str | os.PathLike) else None
    choices = Choices(
        ignore=arguments.several(ignore),
        keep=arguments.several(keep),
        unit=arguments.one(unit, "unit"),
        embed=Embedder(model, embedding) if embed else None,
    )
    data = load([features], labels, choices, reading, opening)
    found = run_screen(data, choices, forecasting, all_pairs=bool(all_pairs))
    return Screening._of(found, arguments.path_of(features))
