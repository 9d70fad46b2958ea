from prebias.files import write_csv
from prebias.research.data.datasets import Dataset
from prebias.research.pipeline.logs import logged
from prebias.research.study.design import trials
from prebias.research.study.sets import measure_sets

with logged(snakemake.log[0]):
    data, design = Dataset.load(snakemake.input.dataset), snakemake.params.design
    chosen = trials(data, snakemake.params.split, design)
    rows = measure_sets(data, chosen, class_weights=design["class_weights"])
    write_csv(snakemake.output[0], rows)
