PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, which should not each compile the source.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: install demo test test-slow lint docs lock

install: .venv/.installed

.venv/.installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/.dev-installed: .venv/.installed requirements-dev.lock
	$(BIN)/pip install --quiet --requirement requirements-dev.lock
	touch $@

demo: install
	$(BIN)/playpulse demo

test: .venv/.dev-installed
	$(PYTEST) -m "not slow"

test-slow: .venv/.dev-installed
	$(PYTEST) -m slow

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the pages and schemas that derive from the declarations.
docs: install
	$(BIN)/python -m playpulse.reference

# Needs uv.
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) --output-file requirements.lock
	$(LOCK) --extra sql --group dev --constraint requirements.lock --output-file requirements-dev.lock
