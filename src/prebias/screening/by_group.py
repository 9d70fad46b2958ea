"""All that the screen says of groups: forecasts, proxies, and what would change them."""

import numpy as np

from prebias.measures.folds import Folds
from prebias.measures.forecast import Forecast
from prebias.measures.rows import one_thread
from prebias.reading.header import matching
from prebias.screening.classes import Outlook
from prebias.screening.features import Features
from prebias.screening.groups import TINY_CELL, GroupForecast, forecast_groups
from prebias.screening.labelled import Labelled
from prebias.screening.membership import Crossing
from prebias.screening.models import fit_again
from prebias.screening.probes import Blend, Probes
from prebias.screening.proxies import Revealed, reveal
from prebias.screening.weights import Response, Weighed, solve_lifts


def _is_empty(features: Features) -> bool:
    return not features.names and features.wide is None


def _recall_and_gap(recalls: np.ndarray, group: int, label: int) -> tuple[float, float]:
    """`recalls` is groups × classes, with a last row for everyone."""
    recall, overall = float(recalls[group, label]), float(recalls[-1, label])
    return round(recall, 4), round(recall - overall, 4)


class ByGroup:
    """`hidden` names the group columns that are no features, so a model can only guess them."""

    def __init__(
        self, data: Labelled, outlook: Outlook, crossing: Crossing, *, embedded: bool
    ) -> None:
        from prebias.measures.fitting import quietly

        self.data, self.outlook, self.probes = data, outlook, Probes(outlook, crossing)
        self._places = {each.name: matching(each.name, data.features.names) for each in data.groups}
        self.hidden = [name for name, places in self._places.items() if not places]
        self._cells = forecast_groups(self.probes, data.classes, {*self._places} - {*self.hidden})
        with quietly():
            self._add_without(self._forecasts_without_groups())
            with one_thread("blas"):
                self._revealed = self._reveal(named=not (embedded or data.features.pixels))
        proxies = (proxy for each in self._revealed.values() for proxy in each.proxies)
        self.proxies = sorted(proxies, key=lambda each: (-each.auc, each.group_column, each.column))
        self.together = {name: each.together for name, each in self._revealed.items()}

    def _reveal(self, *, named: bool) -> dict[str, Revealed]:
        fitted, data = self.outlook.fitted, self.data
        probed, folds = fitted.probed, fitted.folds
        halves = Folds(np.arange(len(probed)), folds.of_row[folds.probed] % 2)
        features, found = data.features.pick_rows(probed), {}
        for column in data.groups:
            if not _is_empty(others := features.without(self._places[column.name])):
                codes = column.codes[data.positions[probed]]
                found[column.name] = reveal(
                    column.name, codes, others, halves, self.probes.stands_for, named=named
                )
        return found

    def _forecasts_without_groups(self) -> dict[str, Forecast]:
        places = [index for each in self._places.values() for index in each]
        if not places or _is_empty(others := self.data.features.without(places)):
            return {}
        return fit_again(self.outlook.fitted, others, self.data.labels)

    def _add_without(self, forecasts: dict[str, Forecast]) -> None:
        """The forecast moves as those kinds of model do that were fitted again."""
        if not forecasts:
            return
        probes, blend = self.probes, self.probes.blend
        weights = {name: blend.weights.get(name, 0) + 1e-9 for name in forecasts}
        after, before = (
            Blend(each, weights).chances(probes.labels) / sum(weights.values())
            for each in (forecasts, blend.forecasts)
        )
        recalls = probes.means(blend.chances(probes.labels) + after - before).clip(0, 1)
        for cell, each in self._cells.items():
            each.recall_without, each.gap_without = _recall_and_gap(recalls, *cell)

    def add_selection_rates(self, favourable: int) -> float:
        """Returns everyone's."""
        rates = self.probes.group_means(self.probes.blend.chances(favourable)).round(4).tolist()
        for (index, _), each in self._cells.items():
            each.selection_rate = rates[index]
        return rates[-1]

    def weigh(self, favourable: int, aim: str) -> Weighed:
        probes, labels = self.probes, self.data.labels
        response = Response(
            probes, favourable, {name: self._revealed[name] for name in self.hidden}
        )
        with one_thread("blas"):
            lifts = solve_lifts(self.outlook, probes, response, favourable, aim)
        shift = response.shift(lifts)
        recalls = probes.means(probes.blend.chances(probes.labels, favourable, shift))
        rates = probes.group_means(probes.blend.chances(favourable, favourable, shift)).round(4)
        sides = np.where(labels == favourable, 1, -1)
        weights = np.exp(sides * lifts[probes.crossing.of_row] / 2)
        found = Weighed.of(aim, weights, recalls[-1], self.outlook, labels)
        found.weighting.selection_rate_weighted = float(rates[-1])
        mean_weights = probes.means(found.weights[self.outlook.fitted.probed]).round(4)
        for (index, label), each in self._cells.items():
            each.recall_weighted, each.gap_weighted = _recall_and_gap(recalls, index, label)
            each.weight = float(mean_weights[index, label])
            each.selection_rate_weighted = float(rates[index])
        return found

    def ranked(self, favourable: int | None) -> list[GroupForecast]:
        """The favourable class first. In each part, flagged ones come first and tiny ones last."""

        def rank(cell: tuple[int, int]) -> tuple[bool, bool, bool, float]:
            each = self._cells[cell]
            is_noise = each.rows < TINY_CELL and not each.flagged
            return cell[1] != favourable, not each.flagged, is_noise, each.gap

        return [self._cells[cell] for cell in sorted(self._cells, key=rank)]
