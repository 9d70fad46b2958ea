from prebias.files import write_csv, write_json
from prebias.research.data.datasets import Dataset
from prebias.research.pipeline.receipts import staged
from prebias.research.study.design import choose_pairs
from prebias.research.study.pairs import measure_pairs

with staged(snakemake.params.stage, snakemake.output, snakemake.log[0]) as design:
    data = Dataset.load(snakemake.input.dataset)
    pairs = choose_pairs(len(data.classes), design["max_pairs"], design["seed"])
    rows, seconds = measure_pairs(data, pairs)
    write_csv(snakemake.output.pairs, rows)
    write_json(snakemake.output.timings, seconds)
