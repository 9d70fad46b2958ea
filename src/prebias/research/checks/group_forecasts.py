"""Set the screen's forecasts for groups, its flags and its weights against the truth."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from prebias.reading.options import Reading
from prebias.research.checks.group_tables import FOLDS, HALVES, Grouped, splits
from prebias.research.checks.public_tables import LABEL
from prebias.research.checks.stock_groups import WITHOUT, Remedy, with_weights
from prebias.research.checks.stock_models import LEAST_ROWS
from prebias.screening.features import Choices
from prebias.screening.groups import GroupForecast
from prebias.screening.labelled import load
from prebias.screening.membership import GroupsWanted
from prebias.screening.screen import ScreeningFields, run_screen
from prebias.screening.weights import AIMS
from prebias.seeds import generator

_RANDOM_ROWS = 2000
_RANDOM_GROUPS = {  # The shares of each column's groups.
    "two even groups": [[0.5, 0.5]],
    "five groups, of 1% to 80%": [[0.8, 0.12, 0.05, 0.02, 0.01]],
    "30 even groups": [[1 / 30] * 30],
    "two columns, crossed": [[0.7, 0.3], [0.6, 0.3, 0.1]],
}


def _screened(table: pd.DataFrame, groups: list[str], **options: Any) -> ScreeningFields:
    data = load([table], LABEL, Choices(), Reading(), groups=GroupsWanted(groups))
    return run_screen(data, Choices(), **options)


def solved_weights() -> dict[str, Remedy]:
    """A remedy for each aim. Every training solves afresh, so that its time includes the screen."""

    def weigh(aim: str, table: pd.DataFrame, about: Grouped) -> np.ndarray:
        return _screened(table, about.groups, favourable=about.favourable, aim=aim).weights

    return {f"prebias, for {aim}": with_weights(partial(weigh, aim)) for aim in AIMS}


def _is_in(rows: pd.DataFrame, cell: GroupForecast) -> pd.Series:
    values = zip(cell.columns, cell.group.split(" & "), strict=True)
    return pd.concat([rows[name].astype(str) == value for name, value in values], axis=1).all(
        axis=1
    )


def cell_rows(
    table: pd.DataFrame, about: Grouped, answers: pd.DataFrame
) -> Iterator[dict[str, Any]]:
    """A row for each design, group and class with enough scored rows in the stock `answers`."""
    first_half = table.iloc[splits(table, HALVES)[0][0]]
    whole, half = (_screened(each, about.groups) for each in (table, first_half))
    for design, result in ((FOLDS, whole), (WITHOUT, whole), (HALVES, half)):
        own = answers[answers["design"] == design]
        given = own.pivot(index="row", columns="model", values="class")
        rows, is_without = table.loc[given.index], design == WITHOUT
        is_right = given.eq(rows[LABEL], axis=0)
        for each in result.groups:
            in_class = rows[LABEL] == each.label
            if (in_cell := in_class & _is_in(rows, each)).sum() < LEAST_ROWS:
                continue
            recalls = is_right[in_cell].mean()
            inside = recalls.round(6).between(each.low, each.high).mean()
            yield {
                "design": design,
                "group": each.name,
                "class": each.label,
                "rows": int(in_cell.sum()),
                "forecast_recall": each.recall_without if is_without else each.forecast_recall,
                "measured_recall": recalls.mean(),
                "forecast_gap": each.gap_without if is_without else each.gap,
                "measured_gap": recalls.mean() - is_right[in_class].mean().mean(),
                "inside": np.nan if is_without else inside,
            }


def false_flags(tables: Sequence[pd.DataFrame], draws: int) -> Iterator[dict[str, Any]]:
    """How often anything is flagged, when random groups join a sample of each table in turn."""
    for title, columns in _RANDOM_GROUPS.items() if tables and draws else ():
        flagged = 0
        for draw in range(draws):
            rng, table = generator("false flags", title, draw), tables[draw % len(tables)]
            rows = table.iloc[rng.permutation(len(table))[:_RANDOM_ROWS]]
            drawn = {
                f"random {index}": np.char.add(
                    "group ", rng.choice(len(p), len(rows), p=p).astype(str)
                )
                for index, p in enumerate(columns)
            }
            flagged += bool(_screened(rows.assign(**drawn), list(drawn)).flagged)
        yield {"groups": title, "draws": draws, "flagged": flagged}
