"""The `prebias` command. Each subcommand imports only what it needs."""

import atexit
import csv
import gc
import io
import os
import sys
import traceback
from pathlib import Path
from typing import Annotated, Any, cast

import typer
from typer.core import TyperCommand, TyperGroup

from prebias import __version__
from prebias.errors import InputError, entered_through
from prebias.files import check_page


def _without_type_names(parameters: list[Any]) -> list[Any]:
    """A switch takes no value, so its line of help should show none."""
    for each in parameters:
        each.metavar = "" if getattr(each, "is_flag", False) else each.metavar
    return parameters


def _with_optional_value(args: list[str], name: str) -> list[str]:
    """Typer has no option whose value may be left out. Such a one gets an empty value."""
    following = [*args[1:], "--"]
    pairs = zip(args, following, strict=False)
    return [
        f"{name}=" if each == name and after.startswith("--") else each for each, after in pairs
    ]


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_type_names(super().get_params(ctx))


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_type_names(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep only the last of an option's values, and say nothing."""
        args = _with_optional_value(args, "--embed")
        given: list[Any] = self.make_parser(ctx).parse_args(list(args))[2]
        for each in given:
            if given.count(each) > 1 and not (each.multiple or each.is_flag):
                raise InputError(f"{each.opts[0]} takes one value, but was given twice.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Group,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _option(text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar)


def _switch(name: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, **more)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"prebias {__version__}")
        raise typer.Exit


Version = Annotated[
    bool, _switch("--version", "Print the version.", callback=_print_version, is_eager=True)
]
Json = Annotated[bool, _switch("--json", "Print the result as JSON.")]
Report = Annotated[Path | None, _option("Also write a page with figures.", "FILE.html")]
Missing = Annotated[list[str] | None, _option("A further word for missing. Repeatable.", "WORD")]
Types = Annotated[
    list[str] | None,
    _option("What a column holds: number, word, code or text.", "zip=code", "--type"),
]
Unit = Annotated[
    str | None, _option("Who each row is about, if people have several; or none.", "COLUMN")
]
Group = Annotated[list[str] | None, _option("Groups to compare. Repeat to cross.", "COLUMN")]
Favourable = Annotated[
    str | None, _option("The outcome that people want.", "VALUE", "--favourable", "--favorable")
]
Bins = Annotated[list[str] | None, _option("Bin by quantiles; 0 keeps each value.", "age=5")]
Edges = Annotated[list[str] | None, _option("Bin at these edges.", "age=30,50")]
MergeTwins = Annotated[bool, _switch("--merge-twins", "Join values such as >50K and >50K.")]
FailOnBias = Annotated[bool, _switch("--fail-on-bias", "Exit 1 if anything is flagged.")]
Columns = Annotated[str | None, _option("Names for a table with no header row.", "A,B,...")]
Sheet = Annotated[str | None, _option("The sheet of a workbook.", "NAME")]
Encoding = Annotated[str, _option("The encoding of a text file.", "NAME")]
Decimal = Annotated[str | None, _option("The decimal mark, where it is ambiguous.", ". or ,")]
Quotes = Annotated[str | None, _option("What quotation marks are, if in doubt.", "cells or text")]


@app.callback()
def _before(version: Version = False) -> None:
    """Find bias in training data before a model is trained."""


def _split(text: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([text], skipinitialspace=True), [])]


def _number(text: str, option: str) -> float:
    try:
        return float(text.strip().removesuffix("%"))
    except ValueError as error:
        raise InputError(f"{option}: {text!r} is not a number.") from error


def _pairs(items: list[str], option: str) -> dict[str, str]:
    pairs = {}
    for item in items:
        name, _, value = item.rpartition("=")
        if not name or name in pairs:
            raise InputError(f"{option}: {item!r} is not NAME=VALUE, with each name given once.")
        pairs[name] = value
    return pairs


def _binning(bins: list[str] | None, edges: list[str] | None) -> dict[str, Any]:
    binning: dict[str, Any] = {
        name: [_number(edge, "--edges") for edge in value.split(",")]
        for name, value in _pairs(edges or [], "--edges").items()
    }
    for name, value in _pairs(bins or [], "--bins").items():
        if not value.isdecimal() or name in binning:
            raise InputError(
                f"--bins takes one number of quantiles, such as {name}=4, or use --edges."
            )
        binning[name] = int(value)
    return binning


def _reading(columns: str | None, types: list[str] | None, **others: Any) -> dict[str, Any]:
    names = _split(columns) if columns else None
    return {"columns": names, "types": _pairs(types or [], "--type"), **others}


def _show(result: Any, report: Path | None, *, as_json: bool) -> None:
    from prebias.report import terminal

    if report:
        result.report(report)
    try:
        sys.stdout.write(
            terminal.as_json(result) if as_json else terminal.as_text(result._summary())
        )
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough. The verdict stands.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@app.command(cls=_Command)
def audit(
    file: Annotated[
        Path,
        typer.Argument(
            help="CSV or other delimited text, Parquet, a workbook, JSON Lines, ARFF or Stata."
        ),
    ],
    outcome: Annotated[str | None, _option("Labels, decisions or numbers.", "COLUMN")] = None,
    group: Group = None,
    favourable: Favourable = None,
    reference: Annotated[
        list[str] | None, _option("The group to compare with; by default the largest.", "NAME")
    ] = None,
    within: Annotated[
        list[str] | None, _option("Compare only rows alike in this. Repeatable.", "COLUMN")
    ] = None,
    unit: Unit = None,
    weight: Annotated[str | None, _option("How many rows each line stands for.", "COLUMN")] = None,
    survey_weight: Annotated[
        str | None, _option("Sampling weights, or weights for training.", "COLUMN")
    ] = None,
    expected: Annotated[
        list[str] | None, _option("Test a column against these shares.", "A=0.4,B=0.6")
    ] = None,
    where: Annotated[
        list[str] | None, _option("Keep rows by = != < <= > >= ~ (contains) or !~.", "age>=30")
    ] = None,
    bins: Bins = None,
    edges: Edges = None,
    merge_twins: MergeTwins = False,
    alpha: Annotated[float, _option("The chance of any false flag.", "SHARE")] = 0.05,
    min_gap: Annotated[float | None, _option("The least gap that matters.", "POINTS")] = None,
    fail_on_bias: FailOnBias = False,
    fail_on_inconclusive: Annotated[
        bool, _switch("--fail-on-inconclusive", "That, and exit 4 if a gap cannot be ruled out.")
    ] = False,
    as_json: Json = False,
    report: Report = None,
    missing: Missing = None,
    types: Types = None,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    quotes: Quotes = None,
    version: Version = False,
) -> None:
    """Find the groups whose outcomes differ, by how much, and how surely."""
    from prebias.library.audit import audit as run

    if report:
        check_page(report, file, "--report")
    shares = _pairs([item for text in expected or [] for item in _split(text)], "--expected")
    result = run(
        file,
        outcome=outcome,
        group=group,
        reference=reference or None,
        favourable=favourable,
        within=within,
        unit=unit,
        weight=weight,
        survey_weight=survey_weight,
        alpha=alpha,
        min_gap=min_gap,
        expected={name: _number(share, "--expected") for name, share in shares.items()},
        where=where,
        bins=_binning(bins, edges),
        merge_twins=merge_twins,
        **_reading(
            columns,
            types,
            missing=missing,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
            quotes=quotes,
        ),
    )
    _show(result, report, as_json=as_json)
    if result.flagged and (fail_on_bias or fail_on_inconclusive):
        raise typer.Exit(1)
    if result.is_undecided and fail_on_inconclusive:
        raise typer.Exit(4)


@app.command(cls=_Command)
def screen(
    file: Annotated[
        Path,
        typer.Argument(help="A table, an NPZ or NPY file, or a folder of images for each class."),
    ],
    label: Annotated[str | None, _option("The column, array or file of labels.", "COLUMN")] = None,
    group: Group = None,
    favourable: Favourable = None,
    weights: Annotated[
        Path | None,
        _option("Write a weight for each row, to even out groups or classes.", "FILE.csv"),
    ] = None,
    equalise: Annotated[
        str | None,
        _option("What the weights make equal.", "recall or selection", "--equalise", "--equalize"),
    ] = None,
    bins: Bins = None,
    edges: Edges = None,
    merge_twins: MergeTwins = False,
    ignore: Annotated[
        list[str] | None, _option("A column that is no feature. Repeatable.", "COLUMN")
    ] = None,
    keep: Annotated[
        list[str] | None, _option("A suspect or ID that is a real feature. Repeatable.", "COLUMN")
    ] = None,
    unit: Unit = None,
    embed: Annotated[
        str | None, _option("Use a pretrained model for text or images.", "[MODEL]")
    ] = None,
    all_pairs: Annotated[bool, _switch("--all-pairs", "List unconfused pairs too.")] = False,
    fail_below: Annotated[
        float | None, _option("Exit 1 if a forecast recall is below this share.", "RECALL")
    ] = None,
    fail_on_bias: FailOnBias = False,
    as_json: Json = False,
    report: Report = None,
    missing: Missing = None,
    types: Types = None,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
    quotes: Quotes = None,
    version: Version = False,
) -> None:
    """Forecast which classes and groups a model will fail, and say why."""
    from prebias.library.screen import screen as run
    from prebias.report import terminal

    if report:
        check_page(report, file, "--report")
    if fail_on_bias and not group:
        raise InputError("--fail-on-bias needs --group. For classes, use --fail-below.")
    if fail_below is not None and not 0 <= fail_below <= 1:
        raise InputError(f"--fail-below is a share from 0 to 1, such as 0.9, not {fail_below:g}.")
    with terminal.progress_bar() as progress:
        reading = _reading(
            columns,
            types,
            missing=missing,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
            quotes=quotes,
        )
        result = run(
            file,
            label,
            group=group,
            favourable=favourable,
            weights=weights or False,
            equalise=cast(Any, equalise),
            bins=_binning(bins, edges),
            merge_twins=merge_twins,
            ignore=ignore,
            keep=keep,
            unit=unit,
            embed=embed or embed == "",
            all_pairs=all_pairs,
            progress=progress,
            **reading,
        )
    _show(result, report, as_json=as_json)
    too_low = fail_below is not None and (result.lowest_recall or 0) < fail_below
    if too_low or (fail_on_bias and result.flagged):
        raise typer.Exit(1)


@app.command(cls=_Command)
def sample(
    file: Annotated[Path, typer.Argument(help="The CSV file to write.")] = Path("loans.csv"),
) -> None:
    """Write a table of made-up loan applications, to try the other commands on."""
    from prebias.library.sample import write_sample
    from prebias.report.words import printable

    write_sample(file)
    print(f"Wrote made-up loan applications to {printable(str(file))}.")


def _skip_last_collection() -> None:
    """Not once PyTorch is loaded: it would print a long list of the objects left, as leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def main() -> None:
    """Exit 2 for bad input, and 3 for a fault of ours: 1 and 4 are always about findings."""
    from prebias.report.words import printable

    # Together a third of a short run: idle BLAS threads that spin, and collecting garbage during
    # imports and at exit.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.set_threshold(1_000_000)
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with entered_through("command"):
            app()
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        sys.exit(3)
