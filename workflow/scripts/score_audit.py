import pandas as pd

from prebias.files import read_csv, write_csv
from prebias.research.checks.audit import GROUPS, REFERENCE_ROWS
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]):
    parts = [read_csv(path, len(GROUPS) * len(REFERENCE_ROWS)) for path in snakemake.input.tables]
    write_csv(snakemake.output[0], pd.concat(parts).to_dict("records"))
