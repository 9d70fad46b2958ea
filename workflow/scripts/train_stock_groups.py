from prebias.files import write_csv
from prebias.research.checks.group_tables import GROUPED, grouped_table
from prebias.research.checks.stock_groups import USUAL_REMEDIES, stock_answers, try_remedies
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    name = snakemake.wildcards.table
    table, about = grouped_table(name), GROUPED[name]
    write_csv(snakemake.output.answers, stock_answers(table, about))
    write_csv(snakemake.output.remedies, try_remedies(table, about, USUAL_REMEDIES))
