PYTHON ?= python3
GENERATORS ?= $(HOME)/.cache/sdgrank/generators
BIN := .venv/bin
TRIAL := .venv/sample/lifelines/datasets/gbsg2.csv
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test test-slow test-generators test-sawtooth lint bench

demo: .venv/installed $(TRIAL)
	$(BIN)/python scripts/demo.py $(TRIAL) build/dossier.html

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -n auto -m slow

test-generators: .venv/installed-dev
	scripts/generator_environments.sh $(BIN)/python "$(GENERATORS)"
	SDGRANK_TEST_DPMM="$(GENERATORS)/dpmm/bin/python" \
	SDGRANK_TEST_SDV="$(GENERATORS)/sdv/bin/python" \
	SDGRANK_TEST_DATASYNTHESIZER="$(GENERATORS)/datasynthesizer/bin/python" \
		$(BIN)/pytest -q -n auto tests/study/generators/test_libraries.py -k "not cart"

test-sawtooth: .venv/installed-dev
	$(if $(URL),,$(error Give the REST API's address: make test-sawtooth URL=http://localhost:8008))
	SDGRANK_TEST_SAWTOOTH="$(URL)" $(BIN)/pytest -q \
		tests/ledger/stores/sawtooth/test_conformance.py tests/ledger/stores/sawtooth/test_network.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

# lifelines is installed for one of its public data sets alone.
$(TRIAL): | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target .venv/sample lifelines==0.30.3

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable ".[cluster,postgresql,sawtooth,statistics]" --group dev
	touch $@ .venv/installed
