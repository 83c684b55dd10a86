PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
DEMO := $(BIN)/schemacheck check schemas/torch-2.14.1.txt --against schemas/torch-2.13.0.txt

.PHONY: demo test test-torch lint bench fuzz docs

demo: .venv/installed
	$(DEMO); test $$? -eq 1
	@echo
	$(DEMO) --allowlist schemas/allowlist.toml

test: .venv/installed-dev
	$(BIN)/python -m pytest -q

test-torch: .venv/installed-torch
	$(BIN)/python -m pytest -q tests/with_torch

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# BENCH takes the script's options, as in: make bench BENCH="--tree ../FBGEMM"
bench: .venv/installed-torch
	$(BIN)/python benchmarks/run.py $(BENCH)

fuzz: .venv/installed-dev
	$(BIN)/python -m tests.fuzz.schemas
	$(BIN)/python -m tests.fuzz.cpp

docs: .venv/installed-dev
	$(BIN)/python -m tests.test_docs

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) -e .
	$(BIN)/python -m compileall -q schemacheck
	@touch $@

.venv/installed-dev: .venv/installed
	$(PIP) -e '.[dev]'
	@touch $@

.venv/installed-torch: .venv/installed-dev
	$(PIP) torch==2.13.0 numpy
	@touch $@
