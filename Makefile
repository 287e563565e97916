PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, which should not each compile the source.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: install uncompiled demo test test-slow lint docs release lock

install: .venv/.installed

.venv/.required: requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	touch $@

# A compiled module hides its source, so a change to that calls for another build.
BUILT = $(shell find streams sinks processors online_models schemas -name '*.so')
.venv/.installed: .venv/.required pyproject.toml setup.py $(wildcard $(addsuffix .py,$(basename $(basename $(BUILT)))))
	@echo "Compiling the engine, which takes a minute or two"
	rm -f *.so $(BUILT)
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# For work on the engine: its source runs as it is, until `make install` follows a change to setup.py.
uncompiled: install
	rm -f *.so $(BUILT)

.venv/.dev-installed: .venv/.required requirements-dev.lock
	$(BIN)/pip install --quiet --requirement requirements-dev.lock
	touch $@

demo: install
	$(BIN)/playpulse demo

test: install .venv/.dev-installed
	$(PYTEST) -m "not slow"

test-slow: install .venv/.dev-installed
	$(PYTEST) -m slow

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the pages and schemas that derive from the declarations.
docs: install
	$(BIN)/python -m playpulse.reference

# Takes ten minutes: it compiles twice, and fills two new environments.
release: .venv/.required
	$(BIN)/python scripts/check_release.py

# Needs uv.
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(LOCK) --output-file requirements.lock
	$(LOCK) --extra sql --group dev --constraint requirements.lock --output-file requirements-dev.lock
