"""What is measured in each row: which outcome it has and, if that is a number, how high."""

from dataclasses import dataclass

import numpy as np

from prebias.auditing import effects
from prebias.auditing.effects import Difference
from prebias.stats.design import Contrast, Sample, log10_chi_squared
from prebias.stats.quantiles import Quantiles

MEAN, HIGH, LOW = "mean", "high", "low"
QUANTILES = {"median": 0.5, "10th percentile": 0.1, "90th percentile": 0.9}
# How a numeric outcome's alpha is shared: the mean, a shift in rank, the shape, and each tail.
_PARTS = np.array([0.8, 0.12, 0.04, 0.02, 0.02])
# A mean says little of a group that is small beside the outcome's tail, so ranks then count most.
_PARTS_IF_SKEWED, _FEW_EVENTS = np.array([0.3, 0.62, 0.04, 0.02, 0.02]), 2


@dataclass(frozen=True)
class Measures:
    """The lines of a sample. First comes one for each outcome, or one in all if there are two.

    A numeric outcome adds the bottom tenth, the top tenth, the better half, and the number.
    """

    outcomes: list[str]
    numeric: bool = False

    @property
    def _mirrored(self) -> bool:
        return len(self.outcomes) == 2 and not self.numeric

    @property
    def _categories(self) -> int:
        return len(self.outcomes) - 1 if self._mirrored else len(self.outcomes)

    @property
    def shares(self) -> slice:
        """The lines that are 0 or 1."""
        return slice(self._categories + (3 if self.numeric else 0))

    def of_rows(
        self, codes: np.ndarray, numbers: np.ndarray | None, weights: np.ndarray, better: str | None
    ) -> list[np.ndarray]:
        lines = [codes == index for index in range(self._categories)]
        if numbers is not None:
            median, bottom, top = Quantiles(numbers, weights).at(list(QUANTILES.values()))
            half = numbers < median if better == LOW else numbers > median
            lines += [numbers <= bottom, numbers >= top, half, numbers]
        return lines

    def by_outcome(self, shares: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Groups × lines of shares and their rows, with a column for the second of two outcomes."""
        if self._mirrored:
            shares = np.insert(shares, 1, 1 - shares[:, 0], axis=1)
            rows = np.insert(rows, 1, rows[:, 0], axis=1)
        return effects.rounded(shares.round(12)), effects.rounded(rows)

    def limits(self, contrast: Contrast, alpha: float) -> list[effects.Limits]:
        """Both groups' shares of each outcome, with their intervals."""
        shares, rows = self.by_outcome(contrast.shares, contrast.rows_for_intervals(alpha))
        return [lines[: len(self.outcomes)] for lines in effects.limits(shares, rows, alpha)]

    def log10_p(self, contrast: Contrast, alpha: float) -> float:
        count = self._categories
        p = contrast.of_outcomes(count)
        if self.numeric:
            tails = [log10_chi_squared(z**2, 1) for z in contrast.scores[count : count + 2]]
            tests = [contrast.of_means(alpha)[0], contrast.of_trend(count), p, *tails]
            parts = _PARTS_IF_SKEWED if contrast.tail_events().min() < _FEW_EVENTS else _PARTS
            p = min(0, *(tests - np.log10(parts)))
        return round(float(p), 6) + 0.0


class Spread:
    """One group's values of a numeric outcome."""

    def __init__(self, sample: Sample) -> None:
        values = sample.values[-1]
        self.quantiles = Quantiles(values, sample.weights)
        total = sample.weights.sum()
        self.mean = values @ sample.weights / total
        self.mean_size = abs(values) @ sample.weights / total

    def numbers(self) -> dict[str, float]:
        found = effects.rounded([self.mean, *self.quantiles.at(list(QUANTILES.values()))])
        return dict(zip([MEAN, *QUANTILES], found.tolist(), strict=True))

    def limits(self, rows: float, alpha: float) -> list[list[float]]:
        """Woodruff's intervals: the quantiles at the ends of each share's interval."""
        shares = effects.limits(np.array(list(QUANTILES.values())), rows, alpha)
        return self.quantiles.at(shares).tolist()


def differences(contrast: Contrast, own: Spread, other: Spread, alpha: float) -> list[Difference]:
    gap, margin = contrast.gap[-1], contrast.of_means(alpha)[1]
    lines = [(own.mean, own.mean - gap, gap, gap - margin, gap + margin)]
    worth = contrast.rows_for_intervals(alpha).min(axis=1)
    for ours, theirs in zip(
        own.limits(worth[0], alpha), other.limits(worth[1], alpha), strict=True
    ):
        lines.append((ours[0], theirs[0], *effects.gap_limits(ours, theirs)))
    size = other.mean_size or own.mean_size or 1
    return [
        Difference(measure, *effects.rounded([*line, max(abs(line[1]), size)]).tolist())
        for measure, line in zip([MEAN, *QUANTILES], lines, strict=True)
    ]
