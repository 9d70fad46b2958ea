from prebias.files import write_csv
from prebias.research.checks.design_trials import design_row
from prebias.research.checks.designs import DESIGNS
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    write_csv(snakemake.output[0], [design_row(name, **settings) for name in DESIGNS])
