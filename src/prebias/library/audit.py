"""`prebias.audit` and its result."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from prebias.auditing.audit import Question, run_audit
from prebias.auditing.findings import AuditFields
from prebias.auditing.grouping import Bins
from prebias.errors import InputError, option
from prebias.library import arguments
from prebias.library.arguments import Name, Names, TableLike, Value, Values
from prebias.library.shown import Shown
from prebias.report import audit_summary
from prebias.report.content import Block

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(repr=False)
class Audit(Shown, AuditFields):
    """What `prebias.audit` found.

    Attributes
    ----------
    findings : list of Finding
        Each group against its reference: flagged ones first, and wider gaps before narrower.
    flagged : bool
        Whether any finding, or any single stratum, is flagged.
    rows_in, rows : int
        The rows that came in, and those that were used.
    ledger : list of Entry
        All that was left out, merged, binned or taken as missing.
    used : numpy.ndarray of bool
        Whether each row of the input was used.
    """

    _title = "Audit"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each finding, about the outcome with the widest gap, as the command prints.

        `gap` is pooled. With `within`, the verdict is about `gap_within`.
        """
        import pandas as pd

        rows = []
        for finding in self.findings:
            rate = audit_summary.main_rate(finding)
            within = {"gap_within": audit_summary.gap(finding, rate.outcome)} if self.within else {}
            rows.append(
                {
                    "columns": " & ".join(finding.columns),
                    "group": finding.group,
                    "reference": finding.reference,
                    "rows": audit_summary.rows(finding),
                    **asdict(rate),
                    **within,
                    "log10_p": finding.log10_p,
                    "log10_p_adjusted": finding.log10_p_adjusted,
                    "flagged": finding.flagged,
                    "verdict": finding.verdict,
                }
            )
        return pd.DataFrame(rows)

    def _summary(self) -> list[Block]:
        return list(audit_summary.terminal_blocks(self))

    def _page(self) -> list[Block]:
        from prebias.report.audit_page import page_blocks

        return page_blocks(self)

    def _figure(self) -> "Figure":
        from prebias.report.audit_page import gaps_figure

        return gaps_figure(self)


def _bins(value: Any) -> Bins:
    if np.iterable(value) and not isinstance(value, str):
        if edges := [arguments.number(edge, "bins") for edge in value]:
            return edges
    elif value is None or str(value).isdecimal():
        return value if value is None else int(value)
    raise InputError(f"{option('bins')} takes a number of quantiles or a list of edges: {value!r}.")


def audit(
    table: TableLike,
    *,
    outcome: Name | None = None,
    group: Names = None,
    reference: Values | Mapping[Any, Value] = None,
    within: Name | None = None,
    weight: Name | None = None,
    alpha: float = 0.05,
    expected: "Mapping[Any, float] | pd.Series | None" = None,
    where: str | Iterable[str] | None = None,
    bins: Mapping[Any, int | np.integer | Iterable[float]] | None = None,
    merge_twins: bool = False,
    missing: Values = None,
    types: Mapping[Any, Literal["number", "code", "word"]] | None = None,
    columns: Names = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: Literal[".", ","] | None = None,
    quotes: Literal["cells", "text"] | None = None,
) -> Audit:
    """Find the groups whose outcomes differ from their reference group's.

    Each group is compared with its reference by an exact test, and Holm's method keeps the
    chance of any false flag in the whole audit at `alpha`.

    Parameters
    ----------
    table : DataFrame, dict of columns, or path
        A path may be delimited text, Parquet, a workbook, JSON Lines, ARFF or Stata.
    outcome : str
        The column of labels or decisions.
    group : str or list of str
        The columns of groups. Up to four are tested alone and in every intersection.
    reference : str, list or dict, optional
        The group to compare with, such as "Male" or {"sex": "Male"}. By default, the largest.
    within : str, optional
        Compare groups only inside each value of this column.
    weight : str, optional
        A column that says how many people each row stands for. Not for survey weights.
    alpha : float
        The chance of any false flag.
    expected : dict, optional
        Shares to test all rows against, such as {"F": 0.5, "M": 0.5}. One column is then enough.
    where : str or list of str, optional
        Keep the rows that meet these conditions, such as "age>=30" or "day<2024-03-01".
    bins : dict, optional
        For a column, a number of quantiles or a list of edges; 0 keeps each value. By default,
        a quantity with more than 12 values is binned at its quartiles.
    merge_twins : bool
        Join values that differ only in punctuation or accents, such as ">50K" and ">50K.".
    missing : str or list, optional
        Further words or numbers that mean "missing", in any column.
    types : dict, optional
        For a column, what it holds: "number", "word", or "code" to keep every spelling apart.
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

    Returns
    -------
    Audit
        The `findings` and the `ledger`, with `to_frame()`, `plot()` and `report(path)`.

    Raises
    ------
    InputError
        If the input cannot be read, or has two fair readings. The message names the cause.

    References
    ----------
    Freeman and Halton (1951) for the test, and Holm (1979) for the adjustment.

    Examples
    --------
    >>> rows = {"sex": list("FFMM"), "hired": ["y", "n", "y", "n"], "n": [10, 90, 40, 80]}
    >>> result = audit(rows, outcome="hired", group="sex", weight="n")
    >>> [(finding.group, finding.flagged) for finding in result.findings]
    [('F', True)]
    """
    if isinstance(reference, Mapping):
        reference = [f"{column}={name}" for column, name in reference.items()]
    shares = arguments.by_name(expected, "expected")
    question = Question(
        outcome=arguments.one(outcome, "outcome"),
        groups=arguments.several(group),
        references=arguments.several(reference),
        within=arguments.one(within, "within"),
        weight=arguments.one(weight, "weight"),
        alpha=arguments.number(alpha, "alpha"),
        expected={name: arguments.number(share, "expected") for name, share in shares.items()},
        where=arguments.several(where),
        bins={name: _bins(value) for name, value in arguments.by_name(bins, "bins").items()},
        merge_twins=bool(merge_twins),
    )
    reading = arguments.reading(
        columns=columns,
        sheet=sheet,
        encoding=encoding,
        quotes=quotes,
        decimal=decimal,
        missing=missing,
        types=types,
    )
    return Audit._of(run_audit(table, question, reading), arguments.path_of(table))
