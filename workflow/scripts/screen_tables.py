from prebias.files import read_csv, write_csv
from prebias.research.checks.public_tables import public_table, set_of
from prebias.research.checks.table_forecasts import forecast_rows
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    rows = [
        {"set": set_of(name), "dataset": name, **row}
        for name, path in settings["files"].items()
        for row in forecast_rows(public_table(name), read_csv(path))
    ]
    write_csv(snakemake.output[0], rows, ["set", "dataset"])
