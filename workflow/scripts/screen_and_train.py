from prebias.files import read_json, write_csv
from prebias.research.data.datasets import Dataset
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    from prebias.research.checks.screen import check_rows  # TensorFlow's greeting goes to the log.

    design = read_json(snakemake.input.settings)
    data = Dataset.load(snakemake.input.dataset)
    write_csv(snakemake.output[0], check_rows(data, design["name"], design))
