"""The page that publishes how well the audit held up."""

from pathlib import Path

import pandas as pd

from prebias.report.content import Block, Grid, Heading, Text
from prebias.report.pages import write_page
from prebias.report.words import interval, percent

_DESIGN_SHARES = {
    "false_alarms": "False alarms",
    "standard_false_alarms": "The standard test's",
    "interval_coverage": "Interval holds the truth",
    "false_paradoxes": "False paradoxes",
    "power": "Power",
    "standard_power": "The standard test's",
}


def _exact(table: pd.DataFrame, alpha: float) -> list[Block]:
    worst = table.loc[table["false_alarms"].idxmax()]
    valid = table[table["chi_squared_valid"]]
    ratios = valid["power"] / valid["chi_squared_power"]
    return [
        Heading("Independent rows and exact tests"),
        Text(
            f"At α = {alpha:g}, the audit raised a false alarm in"
            f" {percent((table['false_alarms'] @ table['draws']) / table['draws'].sum())} of all"
            f" families. Its worst setting has {percent(worst['false_alarms'])} (95% interval"
            f" {interval(100 * worst['low'], 100 * worst['high'], 1)}), and"
            f" {(table['low'] > alpha).sum()} of {len(table)} settings have an interval wholly"
            f" above α. Chi-squared reaches {percent(table['chi_squared_false_alarms'].max())}."
            f" Where chi-squared is valid, the audit has {percent(ratios.min(), 0)} to"
            f" {percent(ratios.max(), 0)} of its power.",
            "lead",
        ),
        Grid(
            [
                "Outcomes",
                "Groups",
                "Reference rows",
                "Families",
                "False alarms",
                "Chi-squared's",
                "Power",
                "Chi-squared's, where valid",
            ],
            [
                [
                    *(
                        f"{row[name]:,}"
                        for name in ("outcomes", "groups", "reference_rows", "draws")
                    ),
                    *(
                        percent(row[name])
                        for name in ("false_alarms", "chi_squared_false_alarms", "power")
                    ),
                    percent(row["chi_squared_power"]) if row["chi_squared_valid"] else "",
                ]
                for row in table.to_dict("records")
            ],
            tuple(range(8)),
        ),
    ]


def _designs(table: pd.DataFrame, alpha: float) -> list[Block]:
    ratios = table["power"] / table["standard_power"]
    alarms = table["false_alarms"]
    return [
        Heading("Controls, units, survey weights and numbers"),
        Text(
            f"Over {len(table)} designs, false alarms run from {percent(alarms.min())} to"
            f" {percent(alarms.max())}, and {(table['low'] > alpha).sum()} have an interval wholly"
            f" above α. The audit has {percent(ratios.min(), 0)} to {percent(ratios.max(), 0)} of"
            f" the standard test's power. Each figure is over {table['draws'].min():,} tables.",
            "lead",
        ),
        Grid(
            ["Design", *_DESIGN_SHARES.values(), "Standard test"],
            [
                [row["design"], *(percent(row[name]) for name in _DESIGN_SHARES), row["standard"]]
                for row in table.to_dict("records")
            ],
            tuple(range(1, len(_DESIGN_SHARES) + 1)),
        ),
    ]


def write_audit_check(
    folder: Path, exact: pd.DataFrame, designs: pd.DataFrame, alpha: float
) -> None:
    blocks = [*_designs(designs, alpha), *_exact(exact, alpha)]
    write_page(folder / "README.md", "False alarms and power of the audit", blocks)
