"""How many models a run is about to train."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from prebias.research.pipeline.plan import Plan

_BUILT_IN_CLASSES = 10


def _classes(plan: Plan, dataset: str) -> int | None:
    """None for a table that is yet to be downloaded."""
    entry = plan.entry(dataset)
    if "classes" in entry:
        return len(plan.content(dataset)["classes"])
    if Path(plan.prepared(dataset)).exists():
        from prebias.research.data.datasets import Dataset

        return len(Dataset.load(plan.prepared(dataset)).classes)
    if "file" not in entry:
        return _BUILT_IN_CLASSES
    if entry.get("source"):
        return None
    from prebias.research.data.own import count_classes

    return count_classes(entry)


def _models(plan: Plan, job: Mapping[str, str], classes: int) -> int:
    if plan.split_in(job["split"]) in plan.drawn:
        sets = plan.sets
    else:
        pairs = math.comb(classes, 2)
        sets = min(pairs, plan.entry(job["dataset"]).get("max_pairs", pairs))
    return len(range(int(job["shard"]) - 1, sets, int(job["shards"]))) * plan.study["repeats"]


def announcement(plan: Plan, jobs: Sequence[Mapping[str, str]]) -> str:
    """A sentence, from the wildcards of the training jobs that will run."""
    classes = {name: _classes(plan, name) for name in sorted({job["dataset"] for job in jobs})}
    models = dict.fromkeys(classes, 0)
    for job in jobs:
        if count := classes[job["dataset"]]:
            models[job["dataset"]] += _models(plan, job, count)
    parts = [
        f"{plan.names[dataset]}: {f'{count:,}' if classes[dataset] else 'more, once downloaded'}"
        for dataset, count in models.items()
    ]
    detail = f" ({'; '.join(parts)})" if parts else ""
    return f"The study will train {sum(models.values()):,} models{detail}."
