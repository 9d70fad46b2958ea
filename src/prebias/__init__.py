"""Find bias in training data before a model is trained."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prebias.errors import InputError

if TYPE_CHECKING:
    from prebias.auditing.audit import audit
    from prebias.screening.screen import screen
    from prebias.stats.kardis.statistic import kardis_test

__all__ = ["InputError", "audit", "kardis_test", "screen"]

# Loaded on first use, so that each command pays only for its own imports.
_HOMES = {
    "audit": "prebias.auditing.audit",
    "kardis_test": "prebias.stats.kardis.statistic",
    "screen": "prebias.screening.screen",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'prebias' has no attribute {name!r}")
