from prebias.files import write_csv
from prebias.research.data.datasets import Dataset
from prebias.research.pipeline.logs import logged
from prebias.research.study.design import trials
from prebias.research.study.training import train_models

with logged(snakemake.log[0]):
    data = Dataset.load(snakemake.input.dataset)
    design, job = snakemake.params.design, snakemake.wildcards
    chosen = trials(data, snakemake.params.split, design, int(job.shard), int(job.shards))
    rows = train_models(data, chosen, design)
    write_csv(snakemake.output[0], ({**row, "recipe": job.key} for row in rows))
