"""JSON Lines: an object on each line. Nested keys become columns such as `person.age`."""

import json
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.json as arrow_json

from prebias.errors import InputError
from prebias.reading.content import BLOCK

if TYPE_CHECKING:
    import pandas as pd


def _line_by_line(text: str) -> pd.DataFrame:
    import pandas as pd

    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            records += [{**json.loads(line)}] if line.strip() else []
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"Line {number:,} is not one JSON object, such as {{...}}.") from error
    return pd.json_normalize(records)


def read_json_lines(text: str) -> pa.Table | pd.DataFrame:
    try:
        table = arrow_json.read_json(
            pa.BufferReader(text.encode()), arrow_json.ReadOptions(block_size=BLOCK)
        )
    except pa.ArrowInvalid:  # Arrow names no line, and takes neither NaN nor "n/a" among numbers.
        return _line_by_line(text)
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table
