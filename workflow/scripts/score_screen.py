import pandas as pd

from prebias.files import write_csv
from prebias.research.checks.accuracy import accuracy_rows, advice_rows, complete
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]):
    classes = pd.concat(map(complete, snakemake.input.classes), ignore_index=True)
    write_csv(snakemake.output.classes, classes.to_dict("records"))
    write_csv(snakemake.output.accuracy, accuracy_rows(classes))
    write_csv(snakemake.output.advice, advice_rows(classes))
