PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test test-slow test-sawtooth lint bench

demo: .venv/installed
	$(BIN)/python scripts/demo.py

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -n auto -m slow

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

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable ".[cluster,postgresql,sawtooth,statistics]" --group dev
	touch $@ .venv/installed
