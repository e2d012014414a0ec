PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install demo check test soak lock

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The demo keeps its data apart from yours. `make demo PORT=0` takes any free port.
demo: install
	$(BIN)/kgmodels demo --home .demo --port $(PORT)

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: check
	$(BIN)/pytest

soak: install
	$(BIN)/pytest -m soak --capture=no tests/faults

# Pin what .venv holds. Local builds such as torch's +cpu are pinned by their public version.
lock: install
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

include frontend/checks.mk
