from pathlib import Path

from prebias.files import read_json
from prebias.research.pipeline.logs import logged
from prebias.research.replication.analysis import analyse

with logged(snakemake.log[0]):
    analyse(Path(snakemake.output.provenance).parent, read_json(snakemake.input.settings)["config"])
