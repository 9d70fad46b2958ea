from prebias.report.pages import write_page
from prebias.research.pages.replication_page import replication_blocks, title
from prebias.research.pages.results import Results
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    results = Results(snakemake.params.stage["results"], settings["cases"])
    blocks = list(replication_blocks(results, settings["companions"]))
    for path in snakemake.output:
        write_page(path, title(results), blocks)
