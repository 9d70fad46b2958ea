from prebias.research.pages.results import Results
from prebias.research.pages.summary_figures import save_figures
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    results = Results(snakemake.params.stage["results"], settings["cases"])
    save_figures(results, results.folder / "figures")
