from pathlib import Path

from prebias.files import read_csv, write_csv
from prebias.research.pipeline.logs import logged
from prebias.research.study.tables import only_splits

with logged(snakemake.log[0]):
    dataset = snakemake.wildcards.dataset
    models = read_csv(Path(snakemake.config["results"], "study", dataset, "models.csv"))
    write_csv(snakemake.output[0], only_splits(models, [snakemake.params.split]).to_dict("records"))
