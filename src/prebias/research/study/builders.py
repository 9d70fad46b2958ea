"""A user's function that builds a Keras model, named as `file.py:function` or `module:function`."""

import pkgutil
import runpy
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from prebias.errors import InputError, nearest
from prebias.research.study.models import KINDS


def builder_file(kind: str) -> Path:
    """The file that defines the function. Its code is not run."""
    source, _, function = kind.rpartition(":")
    if not source or not function.isidentifier():
        raise InputError(
            f"{kind!r} is neither a kind of model nor a function such as mine.py:build. "
            f"{nearest(kind, KINDS)}"
        )
    if source.endswith(".py"):
        if not Path(source).is_file():
            raise InputError(f"{source} does not exist.")
        return Path(source)
    try:
        module = find_spec(source)
    except ImportError, ValueError:
        module = None
    if module is None or module.origin is None:
        raise InputError(f"No module {source!r} is installed. For a file, write {source}.py.")
    return Path(module.origin)


def load_builder(kind: str) -> Callable:
    source, _, function = kind.rpartition(":")
    if source.endswith(".py"):
        sys.path.append(str(builder_file(kind).parent))  # It may import the files beside it.
        names = runpy.run_path(source)
    else:
        names = vars(pkgutil.resolve_name(source))
    if not callable(names.get(function)):
        raise InputError(f"{source} has no function named {function}.")
    return names[function]
