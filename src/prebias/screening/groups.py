"""Each group's forecast in each class, whether it is surely behind, and why."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import betainc

from prebias.screening.advice import BASE_RATE, FEW_ROWS, WEAK_FEATURES, advice_for_group
from prebias.screening.classes import interval
from prebias.screening.probes import Probes
from prebias.stats.holm import holm

ALPHA, LEAST_GAP = 0.05, 0.01
_OVERFITTING = 1.5  # Trees learn more chance than a single term for the group would.
_SHIFTS = (-4, -2, -1, -0.5, 0, 0.5, 1, 2, 4)
TINY_CELL, _SMALL_CELL, _SMALL_SHARE = 30, 200, 0.1


@dataclass
class GroupForecast:
    """One group's rows of one class, `label`. A gap is from that class's recall for everyone."""

    columns: list[str]
    group: str
    name: str
    label: str
    rows: int
    base_rate: float
    forecast_recall: float
    low: float
    high: float
    gap: float
    flagged: bool
    p: float
    cause: str | None = None
    advice: str = ""
    by_model: dict[str, float] = field(default_factory=dict)
    selection_rate: float | None = None
    recall_without: float | None = None
    gap_without: float | None = None
    weight: float | None = None
    recall_weighted: float | None = None
    gap_weighted: float | None = None
    selection_rate_weighted: float | None = None


def _variance_of_fit(probes: Probes) -> np.ndarray:
    """For each class: what chance in a group's base rate adds to the variance of its recall.

    A model that sees the group learns that chance, and moves all the group's rows together.
    """
    blend, labels, step = probes.blend, probes.labels, 0.25
    moved = blend.chances(labels, labels, step) - blend.chances(labels, labels, -step)
    slopes, beliefs = probes.means(moved)[-1] / (2 * step), blend.probabilities()
    information = probes.sums_by_candidate(beliefs * (1 - beliefs))[-1] / probes.rows[-1]
    return _OVERFITTING * slopes**2 / np.maximum(information, 1e-12)


def _p_values(probes: Probes, right: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Groups × classes: the chance of so low a recall, had the group been drawn at random.

    It is a binomial tail, for as many rows as would make the gap vary as much as it does.
    """
    recalls, rows, evidence = probes.means(right), probes.rows, probes.evidence
    overall = recalls[-1].clip(1e-9, 1 - 1e-9)
    binomial = overall * (1 - overall)
    among_rows = probes.means(right**2)[-1] - overall**2
    variance = np.maximum(binomial, among_rows + np.outer(seen, _variance_of_fit(probes)))
    share = rows[:-1] / rows[-1]
    # The gap from everyone varies as the group does, and as the rest do.
    rest = np.maximum(1 / evidence[-1] - share**2 / evidence[:-1], 0)
    count = binomial / variance / np.maximum((1 - share) ** 2 / evidence[:-1] + rest, 1e-12)
    hits = count * recalls[:-1]
    p = betainc(np.maximum(count - hits, 1e-9), hits + 1, 1 - overall)
    return np.where(share < 1, p, 1)


class _Causes:
    """Each group's recalls and false positive rates, as a model's log-odds are shifted."""

    def __init__(self, probes: Probes) -> None:
        rows, self.groups = probes.rows, probes.crossing.groups
        self.rows = rows
        others = rows.sum(axis=1, keepdims=True) - rows
        self.odds = np.log((rows + 0.5) / (others + 0.5))
        is_own = probes.candidates == probes.labels[:, None]
        recalls, false_rates = [], []
        for shift in _SHIFTS:
            chances = probes.blend.if_raised(shift)
            recalls.append(probes.means(chances[is_own]))
            false_rates.append(probes.sums_by_candidate(chances * ~is_own) / np.maximum(others, 1))
        self.recalls, self.false_rates = np.stack(recalls, -1), np.stack(false_rates, -1)

    def _at_false_rate(self, group: int, label: int, rate: float) -> float:
        return float(np.interp(rate, self.false_rates[group, label], self.recalls[group, label]))

    def _is_base_rate(self, group: int, label: int) -> bool:
        """Whether the model only asks more of the group, in good part for its base rate.

        At equal false positives it is set against each of its peers, and not against everyone:
        knowing the groups' base rates helps to rank everyone, but not the rows of one group.
        """
        now, rows = _SHIFTS.index(0), self.rows[:, label]
        recalls, usual = self.recalls[group, label], self.false_rates[-1, label, now]
        gap, columns = self.recalls[-1, label, now] - recalls[now], self.groups[group].columns
        peers = [i for i, each in enumerate(self.groups) if each.columns == columns and rows[i]]
        theirs = np.average([self._at_false_rate(i, label, usual) for i in peers], 0, rows[peers])
        chance = np.sqrt(usual * (1 - usual) / max(self.rows[group].sum() - rows[group], 1))
        left = theirs - self._at_false_rate(group, label, usual + chance)
        at_equal_odds = np.interp(self.odds[-1, label] - self.odds[group, label], _SHIFTS, recalls)
        return bool(left <= gap / 2 and at_equal_odds - recalls[now] >= gap / 4)

    def of(self, group: int, label: int) -> str:
        if self._is_base_rate(group, label):
            return BASE_RATE
        rows = self.rows[group, label]
        is_small = rows < _SMALL_CELL and rows < _SMALL_SHARE * self.rows[-1, label]
        return FEW_ROWS if is_small or rows < TINY_CELL else WEAK_FEATURES


def forecast_groups(
    probes: Probes, classes: list[str], seen: set[str]
) -> dict[tuple[int, int], GroupForecast]:
    """By the positions of the group and the class. The model has the columns `seen` as features."""
    labels, rows, groups = probes.labels, probes.rows, probes.crossing.groups
    right = probes.blend.chances(labels)
    recalls, causes = probes.means(right), _Causes(probes)
    by_model = {
        name: probes.means(probes.blend.only(name).chances(labels))
        for name in probes.blend.forecasts
    }
    lows, highs = interval(recalls.clip(0, 1), by_model, probes.evidence)
    filled = np.nonzero(rows[:-1])
    p = _p_values(probes, right, np.array([not seen.isdisjoint(each.columns) for each in groups]))
    adjusted = 10 ** holm(np.log10(p[filled].clip(1e-300)))
    found = {}
    for index, label, own_p in zip(*filled, adjusted, strict=True):
        cell, group, overall = (int(index), int(label)), groups[index], recalls[-1, label]
        found[cell] = each = GroupForecast(
            columns=group.columns,
            group=group.group,
            name=group.name,
            label=classes[label],
            rows=int(rows[cell]),
            base_rate=float(rows[cell] / rows[index].sum()),
            forecast_recall=round(float(recalls[cell]), 4),
            low=float(lows[cell]),
            high=float(highs[cell]),
            gap=round(float(recalls[cell] - overall), 4),
            flagged=bool(own_p <= ALPHA and overall - recalls[cell] >= LEAST_GAP),
            p=float(f"{own_p:.3g}"),
            by_model={name: round(float(table[cell]), 4) for name, table in by_model.items()},
        )
        if each.flagged:
            each.cause = causes.of(*cell)
            each.advice = advice_for_group(each.cause)
    return found
