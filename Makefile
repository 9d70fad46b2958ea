PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(PYTHON_VERSION) || echo python3)
CORES ?= all
SNAKEMAKE = .venv/bin/python -m snakemake --cores $(CORES)
DRAWING = draw_study draw_summary write_report

.PHONY: demo replicate test lint redraw resume benchmark lock

# Snakemake keeps only its last --configfile, so the user's files must join the demo's.
GIVEN = $(subst --configfile=,--configfile ,$(subst --configfiles,--configfile,$(ARGS)))
LAYERED = $(if $(filter --configfile,$(GIVEN)),$(GIVEN),$(GIVEN) --configfile)

demo: .venv/ready
	$(SNAKEMAKE) $(subst --configfile,--configfile config/demo.yaml,$(LAYERED))

replicate: .venv/ready
	$(SNAKEMAKE) $(ARGS)

# Idle threads must sleep and not spin, or the two workers hold each other up.
test: .venv/ready
	OPENBLAS_THREAD_TIMEOUT=4 OMP_WAIT_POLICY=passive \
		.venv/bin/python -m pytest --numprocesses 2 --dist worksteal $(ARGS)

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
	.venv/bin/python workflow/resume.py $(CORES) $(ARGS)

benchmark: .venv/ready
	.venv/bin/python benchmarks/run.py $(ARGS)

# Needs uv.
lock:
	uv pip compile pyproject.toml --extra pipeline --extra dev --universal --upgrade \
		--python-version $(PYTHON_VERSION) --no-header --no-annotate --output-file requirements.lock

.venv/pyvenv.cfg: .python-version
	@$(PYTHON) workflow/check_python.py
	$(PYTHON) -m venv --clear .venv

.venv/ready: .venv/pyvenv.cfg requirements.lock pyproject.toml
	.venv/bin/python -m pip install --quiet --no-deps --requirement requirements.lock
	.venv/bin/python -m pip install --quiet --no-deps --editable .
	touch $@
