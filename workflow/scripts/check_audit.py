from pathlib import Path

from prebias.files import read_csv
from prebias.research.pages.check_pages import write_audit_check
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    table = read_csv(snakemake.input[0])
    write_audit_check(Path(snakemake.output[0]).parent, table, settings["alpha"])
