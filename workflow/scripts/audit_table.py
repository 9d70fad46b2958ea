from pathlib import Path

from prebias import audit
from prebias.files import write_json
from prebias.report.terminal import plain
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    options = dict(settings["entry"])
    result = audit(Path(options.pop("file")), **options)
    write_json(snakemake.output.findings, plain(result))
    result.report(snakemake.output.page)
