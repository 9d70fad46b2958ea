from prebias.files import write_csv
from prebias.research.data.datasets import Dataset
from prebias.research.pipeline.receipts import staged
from prebias.research.study.tables import collect_compared

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as design:
    data = Dataset.load(snakemake.input.dataset)
    write_csv(snakemake.output[0], collect_compared(snakemake.input.models, data, design))
