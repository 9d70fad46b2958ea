from functools import partial
from pathlib import Path

from prebias.pipeline.logs import logged
from prebias.report.results import Results
from prebias.report.study_figures import FIGURES
from prebias.report.style import save

with logged(snakemake.log[0]):
    results = Results(Path(snakemake.input.provenance).parent)
    study = results.studies[snakemake.wildcards.dataset]
    for name, draw in FIGURES.items():
        save(partial(draw, study), results.folder / "figures" / study.name / name)
