from pathlib import Path

from prebias.research.pipeline.receipts import Receipts, staged
from prebias.research.replication.analysis import analyse

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    results = Path(snakemake.params.stage["results"])
    analyse(results, settings["config"])
    for path in Receipts(results).remove_all_but(snakemake.params.kept):
        print(f"Removed {path}, which the config no longer asks for.")
