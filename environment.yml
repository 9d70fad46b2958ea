name: prebias
channels: [conda-forge]
dependencies:
  - python=3.14
  - pip
  - pip:  # conda-forge has no Snakemake.
      - --requirement requirements.lock
      - --editable .
