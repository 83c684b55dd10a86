PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
BREAK := $(BIN)/schemacheck check torch:2.14 --against torch:2.13

.PHONY: demo test test-torch lint bench fuzz docs

# The README's three examples. The first two are meant to fail, with status 1.
demo: .venv/installed
	@printf '\n== A break: PyTorch 2.14 against 2.13, and then with an allowlist\n\n'
	$(BREAK); test $$? -eq 1
	@echo
	$(BREAK) --allowlist schemas/allowlist.toml
	@printf '\n== A kernel that was left behind\n\n'
	$(BIN)/schemacheck lint examples/kernel/ops.py; test $$? -eq 1
	@printf '\n== A model that a release cannot run\n\n'
	$(BIN)/schemacheck supports examples/model/whitener.pt2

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
bench: .venv/installed-bench
	$(BIN)/python benchmarks/run.py $(BENCH)

fuzz: .venv/installed-dev
	$(BIN)/python -m tests.fuzz.schemas
	$(BIN)/python -m tests.fuzz.cpp
	$(BIN)/python -m tests.fuzz.models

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

# One benchmark saves a real pretrained network.
.venv/installed-bench: .venv/installed-torch
	$(PIP) transformers
	@touch $@
