"""What a job writes to its log, and what it tells the user."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prebias.errors import InputError


@contextmanager
def logged(path: str) -> Iterator[None]:
    """Send standard error, native libraries' too, to a log. A failure also reaches the console."""
    with Path(path).open("w", encoding="utf-8") as log, os.fdopen(os.dup(2), "w") as console:
        os.dup2(log.fileno(), 2)
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            known = isinstance(error, InputError | OSError)
            console.write(f"\nError: {error}\n\n" if known else traceback.format_exc())
            sys.exit(1)
        finally:
            sys.stderr.flush()
            os.dup2(console.fileno(), 2)
