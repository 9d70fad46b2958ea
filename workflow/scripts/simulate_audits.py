from prebias.files import write_csv
from prebias.research.checks.audit import calibration_rows
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    settings = snakemake.params.settings
    outcomes = int(snakemake.wildcards.outcomes)
    rows = calibration_rows(outcomes, settings["draws"], settings["seed"], settings["alpha"])
    write_csv(snakemake.output[0], rows)
