from prebias.research.pages.results import Results
from prebias.research.pages.study_figures import save_figures
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]):
    results = Results(snakemake.params.stage["results"])
    save_figures(results.studies[snakemake.wildcards.dataset], results.folder / "figures")
