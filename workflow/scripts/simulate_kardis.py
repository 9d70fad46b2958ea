from prebias.files import write_csv
from prebias.research.pipeline.receipts import staged
from prebias.research.replication.simulation import simulation_rows

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    rows = simulation_rows(settings["draws"], settings["seed"], settings["alpha"])
    write_csv(snakemake.output[0], rows)
