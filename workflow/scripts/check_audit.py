from pathlib import Path

from prebias.files import read_csv
from prebias.research.pages.audit_check_page import write_audit_check
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    exact, designs = read_csv(snakemake.input[0]), read_csv(snakemake.input[1])
    write_audit_check(Path(snakemake.output[0]).parent, exact, designs, settings["alpha"])
