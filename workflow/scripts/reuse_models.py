from pathlib import Path

from prebias.files import read_csv, write_csv
from prebias.research.pipeline.logs import logged
from prebias.research.study.tables import stored_split

with logged(snakemake.log[0]):
    job = snakemake.wildcards
    models = read_csv(Path(snakemake.config["results"], "study", job.dataset, "models.csv"))
    write_csv(snakemake.output[0], stored_split(models, job.split.replace("-", "/")))
