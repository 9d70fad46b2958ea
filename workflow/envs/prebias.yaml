# environment.yml for `--sdm conda`. The workflow sets PREBIAS_CHECKOUT, and pip fills it in.
channels: [conda-forge]
dependencies:
  - python=3.14
  - pip
  - pip:
      - --requirement "${PREBIAS_CHECKOUT}/requirements.lock"
      - --editable "${PREBIAS_CHECKOUT}"
