from prebias.files import read_json, write_csv
from prebias.research.pipeline.logs import logged
from prebias.research.replication.simulation import simulation_rows

with logged(snakemake.log[0]):
    settings = read_json(snakemake.input.settings)
    rows = simulation_rows(settings["draws"], settings["seed"], settings["alpha"])
    write_csv(snakemake.output[0], rows)
