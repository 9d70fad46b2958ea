from prebias.files import write_csv
from prebias.research.data.datasets import Dataset
from prebias.research.pipeline.logs import logged
from prebias.research.study.design import choose_pairs

with logged(snakemake.log[0]):
    data = Dataset.load(snakemake.input.dataset)
    design, job = snakemake.params.design, snakemake.wildcards
    pairs = choose_pairs(len(data.classes), design["max_pairs"], design["seed"])
    shard = pairs[int(job.shard) - 1 :: int(job.shards)]

    from prebias.research.study.training import (
        train_split,  # TensorFlow's greeting goes to the log.
    )

    rows = train_split(data, design["name"], shard, job.split.replace("-", "/"), design)
    write_csv(snakemake.output[0], ({**row, "recipe": job.key} for row in rows))
