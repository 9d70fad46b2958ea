"""Set the screen's forecasts on public tables against the recalls of stock models."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from prebias.reading.options import Reading
from prebias.research.checks.public_tables import LABEL
from prebias.screening.features import Choices
from prebias.screening.labelled import load
from prebias.screening.screen import run_screen


def forecast_rows(table: pd.DataFrame, recalls: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """A row for each class that the stock models' `recalls` measured."""
    result = run_screen(load([table], LABEL, Choices(), Reading()), Choices())
    forecasts = {each.name: each for each in result.classes}
    for name, measured in recalls.groupby("class")["recall"]:
        found = forecasts[str(name)]
        yield {
            "class": name,
            "rows": found.rows,
            "forecast_recall": found.forecast_recall,
            "low": found.low,
            "high": found.high,
            "measured_recall": measured.mean(),
            "measured_min": measured.min(),
            "measured_max": measured.max(),
            "inside": measured.round(6).between(found.low, found.high).mean(),
        }
