from prebias.files import read_json, write_csv
from prebias.research.data.fetch import verify
from prebias.research.pipeline.logs import logged
from prebias.research.replication.cases import run_case

with logged(snakemake.log[0]):
    settings = read_json(snakemake.input.settings)
    results = [
        run_case(name, case, [verify(*each) for each in files.items()], settings["alpha"])
        for name, (case, files) in settings["cases"].items()
    ]
    write_csv(snakemake.output.cases, (summary for summary, _ in results))
    write_csv(snakemake.output.distributions, (row for _, rows in results for row in rows))
