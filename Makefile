PYTHON ?= python3
CORES ?= all
SNAKEMAKE = .venv/bin/python -m snakemake --cores $(CORES)
DRAWING = draw_study draw_summary write_report

.PHONY: demo replicate test lint redraw resume benchmark lock

demo: .venv/ready
	$(SNAKEMAKE) $(ARGS) --configfile config/demo.yaml
	@echo "Open results/demo/report.html"

replicate: .venv/ready
	$(SNAKEMAKE) $(ARGS)

test: .venv/ready
	.venv/bin/python -m pytest --numprocesses 2 $(ARGS)

lint: .venv/ready
	.venv/bin/python -m ruff check .
	.venv/bin/python -m ruff format --check .
	.venv/bin/python -m mypy
	PATH="$(CURDIR)/.venv/bin:$$PATH" snakefmt --check Snakefile workflow
	.venv/bin/python -m snakemake --lint

# Figures and pages from the saved tables. No other rule may run.
redraw: .venv/ready
	$(SNAKEMAKE) write_report $(ARGS) --allowed-rules $(DRAWING) --forcerun $(DRAWING)

# After a run was killed, which leaves Snakemake's lock behind.
resume: .venv/ready
	$(SNAKEMAKE) --unlock $(ARGS)
	$(SNAKEMAKE) $(ARGS)

benchmark: .venv/ready
	.venv/bin/python benchmarks/run.py $(ARGS)

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--fork-strategy fewest --no-header --no-annotate --output-file requirements.lock

.venv/ready: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("prebias needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --no-deps --requirement requirements.lock
	.venv/bin/python -m pip install --quiet --no-deps --editable .
	touch $@
