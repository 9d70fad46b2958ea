"""The file of weights: a line for each row of the input."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from prebias.errors import InputError, option
from prebias.files import check_not_input, write_csv
from prebias.reading.tables import explained

_HEADERS = (b"row,weight\n", b"row,weight,file\n")


def check_weights_file(path: Path, source: Path | None) -> None:
    """Only earlier weights may be overwritten."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{option('weights')} names a file to write, which must end in .csv.")
    if not path.exists():
        return
    check_not_input(path, source, option("weights"))
    with explained(path), path.open("rb") as file:
        header = file.readline(100)
    if header and header not in _HEADERS:
        raise InputError(f"{option('weights')} would overwrite {path}, which holds other data.")


def write_weights(path: Path, weights: np.ndarray, files: Sequence[str]) -> None:
    rows = ({"row": row, "weight": weight} for row, weight in enumerate(weights.tolist()))
    if files:
        rows = (row | {"file": file} for row, file in zip(rows, files, strict=True))
    write_csv(path, rows)
