from pathlib import Path

from prebias import audit
from prebias.files import read_json, write_json
from prebias.report.terminal import plain
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    options = read_json(snakemake.input.settings)["entry"]
    file = Path(options.pop("file"))
    result = audit(file, **options)
    write_json(snakemake.output.findings, plain(result))
    result.report(snakemake.output.page)
