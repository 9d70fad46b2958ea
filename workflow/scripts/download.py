import os

from prebias.research.data.fetch import fetch
from prebias.research.pipeline.logs import logged

# Where a file comes from is not in `params`: another mirror is no reason to fetch it again.
with logged(snakemake.log[0]):
    source = snakemake.wildcards.source
    fetch(
        snakemake.output[0],
        source=source,
        sha256=snakemake.params.sha256,
        addresses=snakemake.config["sources"][source]["addresses"],
        mirror=snakemake.config["mirror"] or os.environ.get("PREBIAS_MIRROR"),
    )
