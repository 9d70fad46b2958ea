from pathlib import Path

import pandas as pd

from prebias.files import read_csv, write_csv
from prebias.research.checks.audit import GROUPS, REFERENCE_ROWS
from prebias.research.pages.check_pages import write_audit_check
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    parts = [read_csv(path, len(GROUPS) * len(REFERENCE_ROWS)) for path in snakemake.input.tables]
    table = pd.concat(parts, ignore_index=True)
    write_csv(snakemake.output.table, table.to_dict("records"))
    write_audit_check(Path(snakemake.output.page).parent, table, snakemake.params.alpha)
