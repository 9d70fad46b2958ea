from prebias.files import write_csv
from prebias.research.checks.group_forecasts import false_flags
from prebias.research.checks.group_tables import grouped_table
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    tables = [grouped_table(name) for name in settings["tables"]]
    write_csv(snakemake.output[0], false_flags(tables, settings["draws"]), ["groups"])
