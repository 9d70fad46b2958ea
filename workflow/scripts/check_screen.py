from pathlib import Path

import pandas as pd

from prebias.files import write_csv
from prebias.research.checks.accuracy import accuracy_rows, advice_rows, complete
from prebias.research.pages.check_pages import write_screen_check
from prebias.research.pipeline.logs import logged

with logged(snakemake.log[0]):
    classes = pd.concat(map(complete, snakemake.input.classes), ignore_index=True)
    tables = {
        "classes": classes,
        "accuracy": pd.DataFrame(accuracy_rows(classes)),
        "advice": pd.DataFrame(advice_rows(classes)),
    }
    for name, table in tables.items():
        write_csv(snakemake.output[name], table.to_dict("records"))
    write_screen_check(Path(snakemake.output.page).parent, **tables)
