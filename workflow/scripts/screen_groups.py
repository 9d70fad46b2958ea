from prebias.files import read_csv, write_csv
from prebias.research.checks.group_forecasts import cell_rows, solved_weights
from prebias.research.checks.group_tables import GROUPED, grouped_table
from prebias.research.checks.public_tables import set_of
from prebias.research.checks.stock_groups import try_remedies
from prebias.research.pipeline.receipts import staged

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as settings:
    cells, gaps = [], []
    for name, folder in settings["folders"].items():
        table, about = grouped_table(name), GROUPED[name]
        source = {"set": set_of(name), "dataset": name}
        answers, usual = read_csv(f"{folder}/answers.csv"), read_csv(f"{folder}/remedies.csv")
        cells += [source | row for row in cell_rows(table, about, answers)]
        ours = try_remedies(table, about, solved_weights())
        gaps += [source | row for row in (*usual.to_dict("records"), *ours)]
    write_csv(snakemake.output.groups, cells, ["set", "dataset"])
    write_csv(snakemake.output.weights, gaps, ["set", "dataset"])
