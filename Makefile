PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install demo check python-check test extras test-extras test-gpu test-installs test-image soak bench settings routes schemas lock

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The demo keeps its data apart from yours. `make demo PORT=0` takes any free port.
demo: install
	$(BIN)/kgmodels demo --home .demo --port $(PORT)

check: install
	$(MAKE) --jobs 2 python-check frontend-check frontend

python-check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Most tests spend their time waiting for a service, so two files run at once.
test: check
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

extras: install
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[text,bench]'

# Compares with PyKEEN, and downloads a sentence-transformers model.
test-extras: extras
	$(BIN)/pytest -m extras tests/library

# Every model on CUDA beside the CPU, a real worker on the GPU, and the GPU's speed beside PyKEEN.
test-gpu: extras
	$(BIN)/pytest -m 'gpu or not extras' -k 'gpu or cuda' tests/gpu tests/library
	$(BIN)/python -m benchmarks.speed '*-epoch' '*-evaluation' --device cuda $(if $(DATA),--data '$(DATA)')

# The tutorial from a wheel and from a git URL, the client alone, PgBouncer and pdfLaTeX.
# `make test-installs PYTHON=python3.14` installs for another Python.
test-installs: install
	$(BIN)/pip install --quiet uv
	PATH="$(CURDIR)/$(BIN):$$PATH:/usr/sbin" $(BIN)/pytest -m installs tests/installs

# Builds the CPU image on a stand-in base, and trains and predicts in it. Needs root.
test-image:
	scripts/check_image.sh $(BUILD_OPTIONS)

# `make bench DATA=FOLDER` reads FOLDER/fb15k-237 instead of downloading it.
bench: extras
	$(BIN)/python -m benchmarks.speed $(if $(DATA),--data '$(DATA)')

soak: install
	$(BIN)/pytest -m soak --capture=no

# Rewrites docs/settings.md from the configuration schemas. A test checks that it is current.
settings: install
	$(BIN)/python scripts/settings_reference.py

# Rewrites docs/routes.md from the OpenAPI description. A test checks that it is current.
routes: install
	$(BIN)/python scripts/routes_reference.py

# Rewrites the client's schemas from the API's. A test checks that they are current.
schemas: install
	$(BIN)/python scripts/client_schemas.py

# Pin what .venv holds. Local builds such as torch's +cpu are pinned by their public version.
lock: extras
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

include frontend/checks.mk
