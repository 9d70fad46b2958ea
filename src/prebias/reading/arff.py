"""Weka's ARFF: declarations, then CSV. SciPy's reader takes no text columns, nor any accent."""

import csv
import re

from prebias.errors import InputError

_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\{?)""")


def read_arff(text: str) -> tuple[list[str], set[int], list[list[str]]]:
    """The columns' names, which of them are nominal, and the rows."""
    head, *data = re.split(r"(?im)^\s*@data\b", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(head)
    if not (attributes and data):
        raise InputError("An ARFF file needs @attribute lines and then a @data line.")
    lines = [line.strip() for line in data[0].split("\n")]
    lines = [line for line in lines if line and not line.startswith("%")]
    if any(line.startswith("{") for line in lines):
        raise InputError("Sparse ARFF is not read. Save the table as dense ARFF or as CSV.")
    quote = '"' if '"' in data[0] and re.search(r'(?m)(^|,) *"', data[0]) else "'"
    rows = list(csv.reader(lines, quotechar=quote, escapechar="\\", skipinitialspace=True))
    for number, row in enumerate(rows, 1):
        if len(row) != len(attributes):
            raise InputError(f"Row {number:,} has {len(row)} of the {len(attributes)} attributes.")
    nominal = {index for index, (_, brace) in enumerate(attributes) if brace}
    return [name.strip("'\"") for name, _ in attributes], nominal, rows


def arff_column(rows: list[list[str]], index: int) -> list[str]:
    """`?`, which marks a missing value, becomes empty."""
    cells = [row[index].strip() for row in rows]
    return ["" if cell == "?" else cell for cell in cells]
