"""What an audit returns."""

from dataclasses import dataclass, field

from prebias.auditing.effects import Rate
from prebias.columns.ledger import Accounted

CAUTION = (
    "A difference in the data is not proof of its cause: it may come from how the data was "
    "gathered or labelled, or from something that is not in the table."
)
FLAGGED, TOO_SMALL, CLEAR = "flagged", "too small to judge", "no difference found"


@dataclass
class Finding:
    """One group against its reference. docs/audit.md defines each field."""

    columns: list[str]
    group: str
    reference: str
    stratum: str | None
    counts: dict[str, int]
    reference_counts: dict[str, int] | dict[str, float]
    total_variation: float
    rates: list[Rate]
    log10_p: float
    method: str
    largest_gap_possible: float
    log10_p_adjusted: float = 0.0
    flagged: bool = False
    verdict: str = CLEAR
    log10_kappa: float | None = None
    log10_boost: float | None = None
    closest_plausible: dict[str, float] | None = None
    kardis_note: str = ""
    labels_to_change: int | None = None
    reversal: bool = False
    pooled_log10_p: float | None = None
    gaps_within: dict[str, float] | None = None
    strata: list["Finding"] = field(default_factory=list)


@dataclass
class AuditFields(Accounted):
    """`findings` are ranked: flagged ones first, each part by the size of its gap."""

    outcome: str | None
    within: str | None
    alpha: float
    rows: int
    filtered_out: int
    missing: dict[str, int]
    tests: int
    flagged: bool
    findings: list[Finding]
    caution: str = CAUTION
