PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint check docs setup

demo: .venv/.examples
	$(BIN)/python -m sweeps run concat
	$(BIN)/python -m ttnn_ops run --enable-debug-decorator examples/bert.py

test: setup
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal --quiet

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: setup
	$(BIN)/python -m ttnn_ops check $(if $(BASE),--base $(BASE))

docs: setup
	$(BIN)/python -m sphinx --fail-on-warning --quiet --fresh-env docs/source docs/build

setup: .venv/.dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.examples .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	touch $@
