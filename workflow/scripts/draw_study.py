from functools import partial
from pathlib import Path

from prebias.report.style import save
from prebias.research.pages.results import Results
from prebias.research.pages.study_figures import FIGURES
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    results = Results(Path(snakemake.input.provenance).parent)
    study = results.studies[snakemake.wildcards.dataset]
    for name, draw in FIGURES.items():
        save(partial(draw, study), results.folder / "figures" / study.name / name)
