PYTHON ?= python$(shell cat .python-version)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: install demo lint check test paper benchmark

install: .venv/installed

.venv/bin/pip:
	$(PYTHON) -m venv .venv

# The tool alone, without DVC, Ray or the test libraries.
.venv/installed-tool: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable ".[dev]"
	touch .venv/installed-tool $@

demo: .venv/installed-tool
	.venv/bin/spectralbio example -o demo
	.venv/bin/spectralbio evaluate demo/BRCA1_variants.tsv --fasta demo/BRCA1.fasta \
	  --domains demo/BRCA1_domains.tsv -o demo/evaluation

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

check: lint
	.venv/bin/pytest -m "not slow"

test: lint
	.venv/bin/pytest

# The results are deleted first, so that every analysis really runs.
paper: install
	.venv/bin/dvc pull --allow-missing
	rm -rf reports
	.venv/bin/dvc repro

# esm-cpp needs NumPy 1, so it has an environment of its own, and is left out if it does not install.
benchmark: install
	.venv/bin/pip install --quiet --editable ".[benchmark]"
	$(PYTHON) -m venv .venv/esm-cpp
	.venv/bin/python timing/engine.py $(ARGS) \
	  $$(.venv/esm-cpp/bin/pip install --quiet esm-cpp >&2 && echo --esm-cpp .venv/esm-cpp/bin/python)
	.venv/bin/python timing/genes.py
	.venv/bin/python timing/commands.py
