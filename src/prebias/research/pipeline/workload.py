"""How many models a run is about to train."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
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


def announcement(plan: Plan, jobs: Iterable[Mapping[str, str]]) -> str:
    """A sentence, from the wildcards of the training jobs that will run."""
    shards = Counter((job["dataset"], int(job["shard"]), int(job["shards"])) for job in jobs)
    classes = {dataset: _classes(plan, dataset) for dataset in sorted({key[0] for key in shards})}
    models = dict.fromkeys(classes, 0)
    for (dataset, shard, total), splits in shards.items():
        pairs = min(
            math.comb(classes[dataset] or 0, 2), plan.entry(dataset).get("max_pairs", 10**9)
        )
        models[dataset] += len(range(shard - 1, pairs, total)) * splits * plan.study["repeats"]
    parts = [
        f"{plan.names[dataset]}: {f'{count:,}' if classes[dataset] else 'more, once downloaded'}"
        for dataset, count in models.items()
    ]
    detail = f" ({'; '.join(parts)})" if parts else ""
    return f"The study will train {sum(models.values()):,} models{detail}."
