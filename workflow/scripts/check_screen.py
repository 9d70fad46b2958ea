from pathlib import Path

from prebias.files import read_csv
from prebias.research.pages.check_pages import write_screen_check
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]):
    names = "tables", "classes", "accuracy", "advice", "groups", "weights", "false_flags"
    tables = {name: read_csv(snakemake.input[name]) for name in names}
    write_screen_check(Path(snakemake.output.page).parent, **tables)
