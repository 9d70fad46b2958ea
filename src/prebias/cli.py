"""The `prebias` command. Each subcommand imports only what it needs."""

import csv
import gc
import io
import os
import sys
import traceback
from pathlib import Path
from typing import Annotated, Any

import typer

from prebias.errors import InputError

app = typer.Typer(
    help="Find bias in training data before a model is trained.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _option(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar)


Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Report = Annotated[Path | None, _option("Also write a page with figures.", "FILE.html")]
Columns = Annotated[str | None, _option("Names for a table with no header row.", "A,B,...")]
Sheet = Annotated[str | None, _option("The sheet of a workbook.", "NAME")]
Encoding = Annotated[str, _option("The encoding of a text file.", "NAME")]
Decimal = Annotated[str | None, _option("The decimal mark, where it is ambiguous.", ". or ,")]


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


def _reading(columns: str | None, sheet: str | None, encoding: str, decimal: str | None) -> dict:
    names = _split(columns) if columns else None
    return {"columns": names, "sheet": sheet, "encoding": encoding, "decimal": decimal}


def _check_report(report: Path | None) -> None:
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report must end in .html, so that it overwrites no data: {report}")


@app.command()
def audit(
    file: Annotated[Path, typer.Argument(help="CSV or TSV (also compressed), Parquet or Excel.")],
    outcome: Annotated[str | None, _option("The column of labels or decisions.", "COLUMN")] = None,
    group: Annotated[
        list[str] | None, _option("Groups to compare. Repeat to cross.", "COLUMN")
    ] = None,
    reference: Annotated[
        list[str] | None, _option("The group to compare with; by default the largest.", "NAME")
    ] = None,
    within: Annotated[str | None, _option("Compare inside these strata.", "COLUMN")] = None,
    weight: Annotated[str | None, _option("How many rows each line stands for.", "COLUMN")] = None,
    expected: Annotated[
        list[str] | None, _option("Test a column against these shares.", "A=0.4,B=0.6")
    ] = None,
    where: Annotated[
        list[str] | None, _option("Keep rows by = != < <= > >= ~ (contains) or !~.", "age>=30")
    ] = None,
    bins: Annotated[
        list[str] | None, _option("Bin by quantiles; 0 keeps each value.", "age=5")
    ] = None,
    edges: Annotated[list[str] | None, _option("Bin at these edges.", "age=30,50")] = None,
    merge_twins: Annotated[
        bool, typer.Option("--merge-twins", help="Join values such as >50K and >50K.")
    ] = False,
    alpha: Annotated[float, _option("The chance of any false flag.")] = 0.05,
    fail_on_bias: Annotated[
        bool, typer.Option("--fail-on-bias", help="Exit 1 if anything is flagged.")
    ] = False,
    as_json: Json = False,
    report: Report = None,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
) -> None:
    """Find the groups whose outcomes differ, by how much, and how surely."""
    from prebias.auditing.audit import audit as run
    from prebias.report import audit_summary, terminal

    _check_report(report)
    shares = _pairs([item for text in expected or [] for item in _split(text)], "--expected")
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
    result = run(
        file,
        outcome=outcome,
        group=group,
        reference=reference or None,
        within=within,
        weight=weight,
        alpha=alpha,
        expected={name: _number(share, "--expected") for name, share in shares.items()},
        where=where,
        bins=binning,
        merge_twins=merge_twins,
        **_reading(columns, sheet, encoding, decimal),
    )
    if report:
        from prebias.report.audit_page import write_audit_page

        write_audit_page(report, result, file.name)
    if as_json:
        terminal.show_json(result)
    else:
        terminal.show(list(audit_summary.terminal_blocks(result)))
    raise typer.Exit(int(fail_on_bias and result.flagged))


@app.command()
def screen(
    file: Annotated[
        Path,
        typer.Argument(
            help="A table, an NPZ file, or a folder with a subfolder of images per class."
        ),
    ],
    label: Annotated[str | None, _option("The column, or NPZ array, of labels.", "COLUMN")] = None,
    ignore: Annotated[
        list[str] | None, _option("A column that is no feature. Repeatable.", "COLUMN")
    ] = None,
    fail_below: Annotated[
        float | None, _option("Exit 1 if a forecast recall is below this share.", "RECALL")
    ] = None,
    as_json: Json = False,
    report: Report = None,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    decimal: Decimal = None,
) -> None:
    """Forecast which classes a model will fail, and say why, without training one."""
    from prebias.report import screen_summary, terminal
    from prebias.screening.screen import screen as run

    _check_report(report)
    if fail_below is not None and not 0 <= fail_below <= 1:
        raise InputError(f"--fail-below is a share from 0 to 1, such as 0.9, not {fail_below:g}.")
    with terminal.progress_bar() as progress:
        reading = _reading(columns, sheet, encoding, decimal)
        result = run(file, label, ignore=ignore or (), progress=progress, **reading)
    if report:
        from prebias.report.screen_page import write_screen_page

        write_screen_page(report, result, file.resolve().name)
    if as_json:
        terminal.show_json(result)
    else:
        terminal.show(screen_summary.terminal_blocks(result))
    lowest = result.classes[0].forecast_recall or 0
    raise typer.Exit(int(fail_below is not None and lowest < fail_below))


def main() -> None:
    """Exit 2 for bad input, and 3 for a fault of ours: 1 always means a finding."""
    from prebias.report.words import printable

    # Together a tenth of a short run: idle BLAS threads that spin, and collections during imports.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        sys.exit(3)
