from functools import partial
from pathlib import Path

from prebias.pipeline.fingerprints import slug
from prebias.pipeline.logs import logged
from prebias.report.results import Results
from prebias.report.style import save
from prebias.report.summary_figures import case, correlations, simulation

with logged(snakemake.log[0]):
    results = Results(Path(snakemake.input.provenance).parent)
    folder = results.folder / "figures"
    save(partial(correlations, results), folder / "correlations")
    save(partial(simulation, results), folder / "simulation")
    for name in results.config["audit"]["cases"]:
        save(partial(case, results, name), folder / "kardis" / slug(name))
