from pathlib import Path

from prebias.report.pages import write_page
from prebias.research.pages.replication_page import TITLE, replication_blocks
from prebias.research.pages.results import Results
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    blocks = replication_blocks(Results(Path(snakemake.input.provenance).parent))
    for path in snakemake.output:
        write_page(path, TITLE, blocks)
