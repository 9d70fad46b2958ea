# environment.yml for `--sdm conda`. Snakemake installs from a copy in .snakemake/conda/,
# which is also two folders below the checkout.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - pip:
      - --requirement ../../requirements.lock
      - --editable ../..
