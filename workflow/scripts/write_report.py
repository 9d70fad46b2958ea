from pathlib import Path

from prebias.pipeline.logs import logged
from prebias.report.pages import write_page
from prebias.report.replication_page import TITLE, replication_blocks
from prebias.report.results import Results

with logged(snakemake.log[0]):
    blocks = replication_blocks(Results(Path(snakemake.input.provenance).parent))
    for path in snakemake.output:
        write_page(path, TITLE, blocks)
