from functools import partial
from pathlib import Path

from prebias.report.style import save
from prebias.research.pages.results import Results
from prebias.research.pages.summary_figures import case, correlations, simulation
from prebias.research.pipeline.fingerprints import slug
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    results = Results(Path(snakemake.input.provenance).parent)
    folder = results.folder / "figures"
    save(partial(correlations, results), folder / "correlations")
    save(partial(simulation, results), folder / "simulation")
    for name in results.config["audit"]["cases"]:
        save(partial(case, results, name), folder / "kardis" / slug(name))
