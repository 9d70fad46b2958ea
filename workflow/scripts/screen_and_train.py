from prebias.files import write_csv
from prebias.research.data.datasets import Dataset
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    from prebias.research.checks.screen import check_rows  # TensorFlow's greeting goes to the log.

    design = snakemake.params.design
    data = Dataset.load(snakemake.input.dataset)
    write_csv(snakemake.output[0], check_rows(data, design["name"], design))
