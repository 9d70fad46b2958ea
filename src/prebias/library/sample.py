"""A made-up table to try prebias on."""

from pathlib import Path
from typing import TYPE_CHECKING

from prebias.errors import InputError
from prebias.files import write_text

if TYPE_CHECKING:
    import pandas as pd

_LOANS = Path(__file__).with_name("loans.csv")


def sample() -> "pd.DataFrame":
    """Load 3,000 made-up loan applications. No real person is in them.

    The decision, `approved`, was drawn from `income`, `debt_ratio` and `late_payments`, with a
    penalty for women. `job` depends on `sex`, and `region` on nothing.

    >>> sample().shape
    (3000, 8)
    """
    import pandas as pd

    return pd.read_csv(_LOANS)


def write_sample(path: Path) -> None:
    """Save the sample, unless another file has that name."""
    if path.exists() and not (path.is_file() and path.read_bytes() == _LOANS.read_bytes()):
        raise InputError(f"{path} exists already. Give another name, as in: prebias sample a.csv")
    write_text(path, _LOANS.read_bytes().decode())
