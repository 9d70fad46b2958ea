"""`prebias.audit` and its result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from prebias import __version__
from prebias.auditing.audit import run_audit
from prebias.auditing.findings import AuditFields, Finding
from prebias.auditing.question import Question
from prebias.auditing.record import recording
from prebias.library import arguments
from prebias.library.arguments import Name, Names, TableLike, Value, Values
from prebias.library.shown import Shown
from prebias.report import audit_summary, audit_words
from prebias.report.content import Block

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def _ends(name: str, gaps: Sequence[audit_words.Gap]) -> dict[str, float | None]:
    """The first of the gaps, as three columns."""
    values = (gaps[0].gap, gaps[0].gap_low, gaps[0].gap_high) if gaps else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _further_columns(finding: Finding, outcome: str) -> dict[str, float | None]:
    columns: dict[str, float | None] = {}
    if finding.has_controls:
        columns |= _ends("gap_within", [r for r in finding.rates_within if r.outcome == outcome])
    if finding.numbers:
        columns |= _ends("mean_gap", finding.numbers)
    if finding.numbers and finding.has_controls:
        columns |= _ends("mean_gap_within", finding.numbers_within)
    return columns


@dataclass(repr=False)
class Audit(Shown, AuditFields):
    """What `prebias.audit` found.

    Attributes
    ----------
    verdict : str
        The gravest of the findings' verdicts, such as "flagged" or "inconclusive".
    groups : list of Group
        Every group's rows and shares, and with `favourable` its impact ratio.
    findings : list of Finding
        Each group against its reference: flagged ones first, and wider gaps before narrower.
    flagged : bool
        Whether any finding, or any single stratum, is flagged.
    record : Record
        The file's name and hash, the options and the version.
    rows_in, rows : int
        The rows that came in, and those that were used.
    ledger : list of Entry
        All that was left out, merged, binned or taken as missing.
    used : numpy.ndarray of bool
        Whether each row of the input was used.
    """

    _title = "Audit"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each finding, about the favourable outcome or that with the widest gap.

        `gap` is pooled. With `within`, the verdict is about `gap_within`. A numeric outcome
        adds `mean_gap`.
        """
        import pandas as pd

        rows = []
        for finding in self.findings:
            rate = audit_words.main_rate(self, finding.rates)
            rows.append(
                {
                    "columns": " & ".join(finding.columns),
                    "group": finding.group,
                    "reference": finding.reference,
                    "rows": finding.rows,
                    **asdict(rate),
                    **_further_columns(finding, rate.outcome),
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
        from prebias.report.audit_figure import groups_figure

        return groups_figure(self)


def audit(
    table: TableLike,
    *,
    outcome: Name | None = None,
    group: Names = None,
    favourable: Value | None = None,
    reference: Values | Mapping[Any, Value] = None,
    within: Names = None,
    unit: Name | None = None,
    weight: Name | None = None,
    survey_weight: Name | None = None,
    alpha: float = 0.05,
    min_gap: float | None = None,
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
    favorable: Value | None = None,
) -> Audit:
    """Find the groups whose outcomes differ from their reference group's.

    Each group is compared with its reference, by an exact test where there is one. Holm's method
    keeps the chance of any false flag in the whole audit at `alpha`.

    Parameters
    ----------
    table : DataFrame, dict of columns, or path
        A path may be delimited text, Parquet, a workbook, JSON Lines, ARFF or Stata.
    outcome : str
        The column of labels, decisions or numbers.
    group : str or list of str
        The columns of groups. Up to four are tested alone and in every intersection.
    favourable : str, optional
        The outcome that people want, or "high" or "low" for a number. It adds impact ratios.
    reference : str, list or dict, optional
        The group to compare with, such as "Male" or {"sex": "Male"}. By default, the largest.
    within : str or list of str, optional
        Controls, as categories or numbers. Only rows that are alike in them are compared.
    unit : str, optional
        A column that names the person, where each has several rows. By default, an ID that
        repeats, if there is one. "none" takes all rows as independent.
    weight : str, optional
        A column that says how many people each line of a table of counts stands for.
    survey_weight : str, optional
        A column of sampling weights, or of weights meant for training.
    alpha : float
        The chance of any false flag.
    min_gap : float, optional
        The least gap that matters, in percentage points, or in per cent of a numeric outcome.
        By default any sure gap is flagged, and "no difference found" must rule out 5.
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
    favorable : str, optional
        Another spelling of `favourable`.

    Returns
    -------
    Audit
        The `verdict`, `groups` and `findings`, with `to_frame()`, `plot()` and `report(path)`.

    Raises
    ------
    InputError
        If the input cannot be read, or has two fair readings. The message names the cause.

    References
    ----------
    Freeman and Halton (1951) for the exact test, Holm (1979) for the family of tests, and Li,
    Morgan and Zaslavsky (2018) for controls that strata cannot hold.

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
    spellings = arguments.several(favourable) + arguments.several(favorable)
    question = Question(
        outcome=arguments.one(outcome, "outcome"),
        group=arguments.several(group),
        favourable=arguments.one(spellings, "favourable"),
        reference=arguments.several(reference),
        within=arguments.several(within),
        unit=arguments.one(unit, "unit"),
        weight=arguments.one(weight, "weight"),
        survey_weight=arguments.one(survey_weight, "survey_weight"),
        min_gap=None if min_gap is None else arguments.number(min_gap, "min_gap"),
        alpha=arguments.number(alpha, "alpha"),
        expected={name: arguments.number(share, "expected") for name, share in shares.items()},
        where=arguments.several(where),
        bins=arguments.bins(bins),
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
    path = arguments.path_of(table)
    with recording(path, __version__, vars(question) | vars(reading)) as record:
        return Audit._of(run_audit(table, question, reading, record), path)
