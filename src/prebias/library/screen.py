"""`prebias.screen` and its result."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from prebias.errors import InputError, call_with, option
from prebias.library import arguments
from prebias.library.arguments import Name, Names, TableLike, Value, Values
from prebias.library.shown import Shown
from prebias.library.weights_file import check_weights_file, write_weights
from prebias.report import screen_summary
from prebias.report.content import Block
from prebias.screening.embedding import Embedder
from prebias.screening.features import Choices
from prebias.screening.labelled import load
from prebias.screening.membership import GroupsWanted
from prebias.screening.screen import ScreeningFields, run_screen
from prebias.screening.weights import AIMS, RECALL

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
    groups : list of GroupForecast
        Each group's forecast in each class, with the cause if it is flagged. Worst first.
    proxies : list of Proxy
        How well each column reveals each group column. Strongest first.
    weights : numpy.ndarray
        If they were asked for, a weight for each row of the input. `weighting` sums them up.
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

    def to_frame(
        self, table: Literal["classes", "groups", "proxies"] | None = None
    ) -> "pd.DataFrame":
        """One of the result's lists, worst first: `groups` if there are any, or else `classes`.

        Each kind of model has a column. A class's `confused_with` is its main rival.
        """
        import pandas as pd

        if table not in (None, "classes", "groups", "proxies"):
            raise InputError(f"The tables are classes, groups and proxies, and not {table!r}.")
        rows = [
            vars(each).copy()
            for each in getattr(self, table or ("groups" if self.groups else "classes"))
        ]
        for row in rows:
            row |= row.pop("by_model", {})
            if "confused_with" in row:
                row["confused_with"] = next(iter(row["confused_with"]), None)
        return pd.DataFrame(rows)

    def _with_embed(self) -> str:
        return call_with("screen", self._source, "embed")

    def _summary(self) -> list[Block]:
        return screen_summary.terminal_blocks(self, self._with_embed())

    def _page(self) -> list[Block]:
        from prebias.report.screen_page import page_blocks

        return page_blocks(self, self._with_embed())

    def _figure(self) -> "Figure":
        from prebias.report.group_figure import gaps_figure
        from prebias.report.screen_page import recalls_figure

        return gaps_figure(self) if self.groups else recalls_figure(self)


def _aim(equalise: str | None, weights: object) -> str | None:
    if not isinstance(weights, bool | np.bool_ | str | os.PathLike | None):
        raise InputError(f"{option('weights')} takes True, or a file to write the weights to.")
    if equalise not in (None, *AIMS):
        raise InputError(f"{option('equalise')} is {' or '.join(AIMS)}, and not {equalise!r}.")
    if equalise and not weights:
        raise InputError(f"{option('equalise')} needs {option('weights')}.")
    return (equalise or RECALL) if weights else None


def screen(
    features: "ArrayLike | TableLike",
    labels: "ArrayLike | Name | None" = None,
    *,
    group: "Names | ArrayLike | Mapping[Any, ArrayLike] | pd.DataFrame" = None,
    favourable: Value | None = None,
    weights: bool | str | os.PathLike[str] = False,
    equalise: Literal["recall", "selection"] | None = None,
    bins: Mapping[Any, int | np.integer | Iterable[float]] | None = None,
    merge_twins: bool = False,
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
    """Forecast the recall of each class and group, and say why the weak ones are weak.

    Light models are fitted in folds, with copies and the rows of one person held out together.

    Parameters
    ----------
    features : array, sparse matrix, list of texts, DataFrame or path
        An array has a row for each case; with three axes or more it is pixels. A path may be a
        table, an NPZ or NPY file, or a folder with a subfolder of images for each class.
    labels : array or str, optional
        A label for each row, or the name of the column, NPZ array or file that holds them.
        Images need none, and nor do arrays whose labels have a usual name such as "y".
    group : str, list of str, array, dict or DataFrame, optional
        Up to four columns of groups, which are also crossed. Name a table's columns, an NPZ file's
        arrays or an NPY file's other files; or give a value for each row, or several such by name.
    favourable : optional
        The class that people want. It adds selection rates, and weights for groups need it.
    weights : bool or path
        Solve for a weight for each row, and put them in the result's `weights`. With a path, also
        write them there as CSV. They even out the groups, or without groups the classes.
    equalise : {"recall", "selection"}, optional
        What the weights make equal among groups: by default the favourable class's recall, or else
        the share that is given that class.
    bins : dict, optional
        For a numeric group column: a number of quantiles, a list of edges, or 0 to keep each value.
    merge_twins : bool
        Join a group column's values that differ only in accents, dashes or a closing full stop.
    ignore : str or list of str, optional
        Columns that are not features, though they may be groups. An array's are named
        "column 1" and so on.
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
        The `classes`, `groups` and `ledger`, with `to_frame()`, `plot()` and `report(path)`.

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
    source, file = arguments.path_of(features), arguments.path_of(weights)
    aim = _aim(equalise, weights)
    if file:
        check_weights_file(file, source)
    groups = GroupsWanted(
        *arguments.names_or_values(group, "group"), arguments.bins(bins), merge_twins
    )
    data = load([features], labels, choices, reading, opening, groups)
    wanted = arguments.one(favourable, "favourable")
    found = run_screen(
        data, choices, forecasting, all_pairs=bool(all_pairs), favourable=wanted, aim=aim
    )
    if file:
        write_weights(file, found.weights, data.files)
    return Screening._of(found, source)
