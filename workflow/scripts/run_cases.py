from prebias.files import write_csv
from prebias.research.data.fetch import verify
from prebias.research.pipeline.receipts import staged
from prebias.research.replication.cases import run_case

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    results = [
        run_case(name, case, [verify(*each) for each in files.items()], settings["alpha"])
        for name, case, files in settings["cases"]
    ]
    write_csv(snakemake.output.cases, (summary for summary, _ in results))
    write_csv(snakemake.output.distributions, (row for _, rows in results for row in rows))
