"""Our value for each claim of the first paper. `published.csv` names these functions."""

from collections.abc import Mapping

from prebias.research.replication.papers import DATASETS, EVEN, SHARES, UNEVEN
from prebias.research.study.experiment import Experiment
from prebias.research.study.intervals import Estimate
from prebias.research.study.splits import minority_share


class StudyStatistics:
    """Each method takes a claim's subject and detail. Only the paper's six splits count.

    `exponent` is the power of the number of rows with which the measures' work grows.
    """

    def __init__(self, experiments: Mapping[str, Experiment], exponent: float) -> None:
        self.exponent = exponent
        self.runs = {name: run.at(SHARES) for name, run in experiments.items() if run.has(SHARES)}

    def covers(self, subject: str, detail: str) -> bool:
        return all(name in self.runs for name in (subject, detail) if name in DATASETS)

    def correlation(self, dataset: str, measure: str) -> Estimate:
        return self.runs[dataset].correlation(measure).estimate()

    def separability(self, dataset: str, split: str) -> Estimate:
        run = self.runs[dataset].at([float(minority_share(split))])
        return run.correlation("centroid_distance").estimate()

    def balance_gain(self, dataset: str, _: str) -> Estimate:
        return self.runs[dataset].change("accuracy", UNEVEN, EVEN).in_points()

    def combined_trend(self, dataset: str, _: str) -> Estimate:
        return self.runs[dataset].combined_change(UNEVEN, EVEN).in_points()

    def proportionality_lead(self, dataset: str, _: str) -> Estimate:
        return self.runs[dataset].proportionality_lead()

    def silhouette_lead(self, dataset: str, _: str) -> Estimate:
        return self.runs[dataset].lead("silhouette", "centroid_distance")

    def plateau(self, dataset: str, _: str) -> Estimate:
        return self.runs[dataset].plateau()

    def dataset_lead(self, dataset: str, other: str) -> Estimate:
        first, second = (self.runs[n].correlation("centroid_distance") for n in (dataset, other))
        return first.lead(second)

    def growth(self, *_: str) -> Estimate:
        return Estimate.exact(self.exponent)
