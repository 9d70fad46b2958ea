"""Findings where counts will not do: survey weights, units, numbers, and controls past strata."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from prebias.auditing import effects
from prebias.auditing.comparisons import Comparison, Partition
from prebias.auditing.counting import STRATUM, Census
from prebias.auditing.findings import Finding
from prebias.auditing.groups import Estimates
from prebias.auditing.measures import Measures, Spread, differences
from prebias.columns.categories import find
from prebias.stats.design import Contrast, Sample, Summary, effective_rows, widening
from prebias.stats.exact import PValue

_KNOWN_ROWS = 1e11  # Expected shares are as precise as the shares of so many rows.


def _split(codes: np.ndarray, count: int) -> list[np.ndarray]:
    """The positions of each code from 0 up to `count`."""
    if count <= 8:
        return [np.flatnonzero(codes == code) for code in range(count)]
    order = np.argsort(codes.astype(np.int16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes + 1, minlength=count + 1)))[1:-1]


def _sample(census: Census, rows: np.ndarray) -> Sample:
    """These rows' weights and units, with no values yet."""
    people = census.ledger.people[rows].astype(float)
    weights = people if census.survey_weights is None else people * census.survey_weights[rows]
    sample = Sample([], weights, people if people.max() > 1 else None)
    if census.units is None:
        return sample
    return replace(sample, units=census.units[rows], unit_count=int(census.units.max()) + 1)


@dataclass(frozen=True)
class _Side:
    summary: Summary
    spread: Spread | None


class RowTests:
    """Compares groups on the rows that have an outcome and every control."""

    def __init__(self, census: Census, outcome: str, better: str | None, alpha: float) -> None:
        self.census, self.alpha, grouping = census, alpha, census.groupings[outcome]
        usable = census.ledger.kept & (census.codes[outcome] >= 0)
        if STRATUM in census.codes:
            usable &= census.codes[STRATUM] >= 0
        self.rows = rows = np.flatnonzero(usable)
        self.outcomes = census.codes[outcome][rows]
        self.measures = Measures(grouping.categories.names, grouping.is_quantity)
        sample = _sample(census, rows)
        numbers = grouping.numbers()[rows] if grouping.is_quantity else None
        values = self.measures.of_rows(self.outcomes, numbers, sample.weights, better)
        self.sample = replace(sample, values=values)

        plan = census.controls
        factors = [plan.crossed.codes] if plan.crossed else [c.codes() for c in plan.categorical]
        self.numbers = [each.numbers()[rows] for each in plan.numbers]
        self.factors = [each[rows] for each in factors]
        self.strata = [replace(each, codes=each.codes[rows]) for each in plan.shown()]

    def _members(self, partition: Partition) -> list[np.ndarray]:
        """The rows of each group."""
        codes = [self.census.codes[column][self.rows] for column in partition.columns]
        if len(codes) == 1:
            places = np.full(len(self.census.counts.names[partition.columns[0]]) + 1, -1, np.int16)
            places[partition.members[:, 0]] = np.arange(len(partition.members))
            return _split(places[codes[0]], len(partition.members))
        shape = [int(each.max()) + 2 for each in codes]
        cells = np.ravel_multi_index([each.astype(np.int32) + 1 for each in codes], shape)
        known = np.ravel_multi_index(list(partition.members.T + 1), shape)
        nearest = np.searchsorted(known, cells)
        return _split(np.where(known.take(nearest, mode="clip") == cells, nearest, -1), len(known))

    def _side(self, sample: Sample, inflation: float = 1.0) -> _Side:
        return _Side(Summary(sample, inflation), Spread(sample) if self.measures.numeric else None)

    def _compare(self, own: _Side, other: _Side) -> tuple[list, PValue, list]:
        """The rates, the test and a numeric outcome's differences."""
        contrast = Contrast(own.summary, other.summary, self.measures.shares)
        p = PValue(self.measures.log10_p(contrast, self.alpha), "approximate")
        numbers = []
        if own.spread and other.spread:
            numbers = differences(contrast, own.spread, other.spread, self.alpha)
        own_limits, other_limits = self.measures.limits(contrast, self.alpha)
        return effects.rates(self.measures.outcomes, own_limits, other_limits), p, numbers

    def _finding(self, comparison: Comparison, own: _Side, other: _Side) -> Finding:
        rates, p, numbers = self._compare(own, other)
        finding = Finding.of(comparison, rates, p)
        finding.numbers = numbers
        return finding

    def _counts(self, rows: np.ndarray) -> np.ndarray:
        copies = None if self.sample.copies is None else self.sample.copies[rows]
        return np.bincount(self.outcomes[rows], copies, len(self.measures.outcomes)).astype(int)

    def _add_controls(
        self, finding: Finding, comparison: Comparison, own: np.ndarray, other: np.ndarray
    ) -> None:
        from prebias.stats.adjustment import Controls, adjust  # Sparse arrays load slowly.

        rows = np.concatenate([own, other])
        controls = Controls(self.numbers, self.factors).take(rows)
        adjusted = adjust(self.sample.take(rows), controls, len(own), self.measures.shares.stop)
        if adjusted is None:
            finding.adjust([], PValue(0.0, "approximate"), 0)
            return
        rows, members = rows[adjusted.rows], int(np.searchsorted(adjusted.rows, len(own)))

        def sides(places: np.ndarray) -> Iterator[_Side]:
            for each in np.split(places, [np.searchsorted(places, members)]):
                yield self._side(adjusted.sample.take(each), adjusted.inflation)

        rates, p, finding.numbers_within = self._compare(*sides(np.arange(len(rows))))
        finding.adjust(rates, p, int(self._counts(rows).sum()))
        for strata in self.strata:
            parts = _split(strata.codes[rows], len(strata.names))
            for name, places in zip(strata.names, parts, strict=True):
                if len(places) and places[0] < members <= places[-1]:
                    halves = np.split(rows[places], [np.searchsorted(places, members)])
                    inside = comparison.inside(name, *map(self._counts, halves))
                    finding.strata.append(self._finding(inside, *sides(places)))

    def _estimates(self, sides: Sequence[_Side]) -> Estimates:
        summaries, lines = [side.summary for side in sides], self.measures.shares
        freedom = np.array([each.freedom for each in summaries])
        rows = effective_rows(summaries, lines) / widening(freedom[:, None], self.alpha) ** 2
        shares = np.clip([each.mean[lines] for each in summaries], 0, 1)
        numbers = [side.spread.numbers() for side in sides if side.spread]
        return Estimates(
            *self.measures.by_outcome(shares, rows), effects.rounded(freedom + 1), numbers
        )

    def run(self, partition: Partition) -> tuple[list[Finding], Estimates]:
        members = self._members(partition)
        reference = self._side(self.sample.take(members[partition.base]))
        sides, findings = {partition.base: reference}, []
        for index, comparison in partition.comparisons():
            sides[index] = side = self._side(self.sample.take(members[index]))
            findings.append(self._finding(comparison, side, reference))
            side.summary.forget_units()
            if self.strata:
                self._add_controls(
                    findings[-1], comparison, members[index], members[partition.base]
                )
        return findings, self._estimates([sides[index] for index in range(len(members))])


def expected_finding(census: Census, comparison: Comparison, alpha: float) -> Finding:
    """All rows against known shares, which stand in as a second group with no error."""
    (column,), shares = comparison.columns, comparison.reference_counts[0]
    rows = np.flatnonzero(census.ledger.kept & (census.codes[column] >= 0))
    places = [find(name, comparison.outcomes) or 0 for name in census.counts.names[column]]
    codes, measures = np.array(places)[census.codes[column][rows]], Measures(comparison.outcomes)
    sample = _sample(census, rows)
    own = Summary(replace(sample, values=measures.of_rows(codes, None, sample.weights, None)))
    each_outcome = measures.of_rows(np.arange(len(shares)), None, shares, None)
    copies = np.maximum(shares * _KNOWN_ROWS, 1)
    known = Summary(Sample(each_outcome, copies, copies))
    contrast = Contrast(own, known, measures.shares)
    ours = measures.limits(contrast, alpha)[0]
    rates = effects.rates(comparison.outcomes, ours, effects.known_limits(shares))
    return Finding.of(comparison, rates, PValue(measures.log10_p(contrast, alpha), "approximate"))
