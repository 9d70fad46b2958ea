from prebias.files import write_csv
from prebias.research.checks.intervals import coverage_rows
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    write_csv(snakemake.output[0], coverage_rows(settings["draws"], settings["seed"]))
