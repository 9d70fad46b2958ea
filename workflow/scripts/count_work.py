"""The first paper says that its measures run in linear time. Seconds differ from run to run, so
this counts the values that NumPy processes for them."""

import numpy as np

from prebias.files import write_csv
from prebias.measures.proportionality import proportionality
from prebias.measures.separability import centroid_distances
from prebias.research.pipeline.receipts import staged

SIZES = (10_000, 20_000, 40_000, 80_000, 160_000)


def values_processed(rows):
    sizes = []

    class Watched(np.ndarray):
        def __array_ufunc__(self, ufunc, method, *inputs, **options):
            result = getattr(ufunc, method)(*map(np.asarray, inputs), **options)
            sizes.extend(map(np.size, (*inputs, result)))
            return result

    labels = np.arange(rows) % 10
    centroid_distances(np.ones((rows, 16)).view(Watched), labels)
    proportionality(np.bincount(labels).tolist())
    return sum(sizes)


with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]):
    write_csv(snakemake.output[0], ({"rows": n, "values": values_processed(n)} for n in SIZES))
