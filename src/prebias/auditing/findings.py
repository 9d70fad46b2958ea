"""What an audit returns. docs/audit.md defines each field."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from prebias.auditing.comparisons import Comparison
from prebias.auditing.effects import Difference, Rate
from prebias.auditing.record import Record
from prebias.columns.ledger import Accounted
from prebias.stats.exact import PValue

CAUTION = (
    "A difference in the data is not proof of its cause: it may come from how the data was "
    "gathered or labelled, or from something that is not in the table."
)
FLAGGED, BY_STRATUM = "flagged", "differs in some strata"
TOO_SMALL, INCONCLUSIVE = "too small to judge", "inconclusive"
SLIGHT, CLEAR = "under the minimum gap", "no difference found"
UNDECIDED = (TOO_SMALL, INCONCLUSIVE)


@dataclass
class Explanation:
    """What it would take for a flagged group to be plausible."""

    log10_kappa: float | None = None
    log10_boost: float | None = None
    closest_plausible: dict[str, float] | None = None
    kardis_note: str = ""
    labels_to_change: int | None = None


@dataclass
class Finding:
    """One group against its reference."""

    columns: list[str]
    group: str
    reference: str
    label: str
    reference_label: str
    stratum: str | None
    counts: dict[str, int]
    reference_counts: dict[str, int] | dict[str, float]
    total_variation: float
    rates: list[Rate]
    log10_p: float
    method: str
    numbers: list[Difference] = field(default_factory=list)
    largest_gap_possible: float = 1.0
    log10_p_adjusted: float = 0.0
    flagged: bool = False
    verdict: str = CLEAR
    log10_kappa: float | None = field(init=False, repr=False)
    log10_boost: float | None = field(init=False, repr=False)
    closest_plausible: dict[str, float] | None = field(init=False, repr=False)
    kardis_note: str = field(init=False, repr=False)
    labels_to_change: int | None = field(init=False, repr=False)
    reversal: bool = False
    explained: bool = False
    pooled_log10_p: float | None = None
    rows_compared: int | None = None
    rows_unmatched: int | None = None
    rates_within: list[Rate] = field(default_factory=list)
    numbers_within: list[Difference] = field(default_factory=list)
    gaps_within: dict[str, float] | None = None
    gaps_within_low: dict[str, float] | None = None
    gaps_within_high: dict[str, float] | None = None
    strata: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, comparison: Comparison, rates: list[Rate], p: PValue) -> Finding:
        own, other = (
            dict(zip(comparison.outcomes, table.sum(axis=0).tolist(), strict=True))
            for table in (comparison.counts, comparison.reference_counts)
        )
        names = comparison.group, comparison.reference
        finding = cls(
            list(comparison.columns),
            *names,
            *(comparison.labels or names),
            stratum=comparison.stratum,
            counts=own,
            reference_counts=other,
            total_variation=sum(abs(rate.gap) for rate in rates) / 2,
            rates=rates,
            log10_p=p.log10,
            method=p.method,
        )
        vars(finding)["_comparison"] = comparison  # No field: the fields stay plain data.
        return finding

    def adjust(self, rates: list[Rate], p: PValue, rows: int) -> None:
        """Put the comparison within controls in the pooled one's place. It is of so many rows."""
        self.pooled_log10_p, self.log10_p, self.method = self.log10_p, p.log10, p.method
        self.rates_within, self.rows_compared = rates, rows
        self.rows_unmatched = int(self.rows + sum(self.reference_counts.values())) - rows
        if rates:
            self.gaps_within = {rate.outcome: rate.gap for rate in rates}
            self.gaps_within_low = {rate.outcome: rate.gap_low for rate in rates}
            self.gaps_within_high = {rate.outcome: rate.gap_high for rate in rates}

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def is_of_all_rows(self) -> bool:
        """Whether it is against expected shares."""
        return bool(vars(self)["_comparison"].known)

    @property
    def has_controls(self) -> bool:
        return self.pooled_log10_p is not None

    @property
    def pooled(self) -> list[Rate] | list[Difference]:
        return self.numbers or self.rates

    @property
    def judged(self) -> list[Rate] | list[Difference]:
        """The gaps that the verdict is about: within the controls, if there are any."""
        if self.has_controls:
            return self.numbers_within or self.rates_within
        return self.pooled

    def explain_with(self, explain: Callable[[Comparison], Explanation]) -> None:
        vars(self)["_explain"] = partial(explain, vars(self)["_comparison"])

    def __getattr__(self, name: str) -> Any:
        """An explanation can cost more than the whole audit, so it waits until it is read."""
        if name not in Explanation.__dataclass_fields__:
            raise AttributeError(f"A finding has no attribute {name!r}.")
        vars(self).update(vars(vars(self).get("_explain", Explanation)()))
        return vars(self)[name]


@dataclass
class Group:
    """One group's own outcomes, before any control."""

    columns: list[str]
    group: str
    label: str
    is_reference: bool
    rows: int
    shares: dict[str, float]
    shares_low: dict[str, float]
    shares_high: dict[str, float]
    numbers: dict[str, float] = field(default_factory=dict)
    favourable_share: float | None = None
    impact_ratio: float | None = None
    impact_ratio_low: float | None = None
    impact_ratio_high: float | None = None
    four_fifths: str | None = None
    sets_standard: bool = False


@dataclass(kw_only=True)
class AuditFields(Accounted):
    """`findings` are ranked: flagged ones first, each part by the size of its gap."""

    outcome: str | None
    favourable: str | None
    within: str | None
    controls: list[str]
    unit: str | None
    units: int | None
    survey_weight: str | None
    alpha: float
    min_gap: float | None
    rows: int
    filtered_out: int
    missing: dict[str, int]
    tests: int
    flagged: bool
    verdict: str
    groups: list[Group]
    findings: list[Finding]
    record: Record = field(compare=False)
    caution: str = CAUTION

    @property
    def is_numeric(self) -> bool:
        return bool(self.groups and self.groups[0].numbers)

    @property
    def is_undecided(self) -> bool:
        """Whether nothing is flagged, but a gap that matters cannot be ruled out."""
        return self.verdict in UNDECIDED
