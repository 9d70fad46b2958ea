from prebias.files import write_csv
from prebias.research.checks.public_tables import TEXT, public_table
from prebias.research.checks.stock_models import stock_recalls
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    name = snakemake.wildcards.table
    write_csv(snakemake.output[0], stock_recalls(public_table(name), text=name in TEXT))
