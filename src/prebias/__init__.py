"""Find bias in training data before a model is trained."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prebias.errors import InputError

if TYPE_CHECKING:
    from prebias.auditing.effects import Difference, Rate
    from prebias.auditing.findings import Finding, Group
    from prebias.auditing.record import Record
    from prebias.columns.ledger import Entry
    from prebias.library.audit import Audit, audit
    from prebias.library.sample import sample
    from prebias.library.screen import Screening, screen
    from prebias.screening.classes import ClassForecast
    from prebias.screening.groups import GroupForecast
    from prebias.screening.pairs import PairMeasures
    from prebias.screening.proxies import Proxy
    from prebias.screening.suspects import Suspect
    from prebias.screening.weights import Weighting
    from prebias.stats.kardis.statistic import KardisResult, kardis_test

__version__ = "0.5.0"
__all__ = [
    "Audit",
    "ClassForecast",
    "Difference",
    "Entry",
    "Finding",
    "Group",
    "GroupForecast",
    "InputError",
    "KardisResult",
    "PairMeasures",
    "Proxy",
    "Rate",
    "Record",
    "Screening",
    "Suspect",
    "Weighting",
    "__version__",
    "audit",
    "kardis_test",
    "sample",
    "screen",
]

# Loaded on first use, so that each command pays only for its own imports.
_HOMES = {
    "auditing.effects": ("Difference", "Rate"),
    "auditing.findings": ("Finding", "Group"),
    "auditing.record": ("Record",),
    "columns.ledger": ("Entry",),
    "library.audit": ("Audit", "audit"),
    "library.sample": ("sample",),
    "library.screen": ("Screening", "screen"),
    "screening.classes": ("ClassForecast",),
    "screening.groups": ("GroupForecast",),
    "screening.proxies": ("Proxy",),
    "screening.weights": ("Weighting",),
    "screening.pairs": ("PairMeasures",),
    "screening.suspects": ("Suspect",),
    "stats.kardis.statistic": ("KardisResult", "kardis_test"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"prebias.{module}"), name)
    raise AttributeError(f"module 'prebias' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
