PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, which should not each compile the source.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: install uncompiled compiled demo test test-slow lint docs release lock
.NOTPARALLEL:

install: .venv/.installed

# The lock lists every dependency, so pip need not resolve any. Bytecode is left for `install`.
PIP := $(BIN)/pip install --quiet --no-deps --no-compile

.venv/.required: requirements.lock
	@echo "Installing the dependencies into .venv"
	$(PYTHON) -m venv .venv
	$(PIP) --requirement requirements.lock
	touch $@

# A compiled module hides its source, and has the types of the modules that it uses built in.
IS_COMPILED := $(wildcard *.so)
SOURCES = $(shell find processors online_models schemas -name '*.py') sinks/native.py sinks/ddl.py \
	streams/partition/digests.py streams/partition/pieces.py
CLEAR := rm -f .venv/.installed .venv/.runnable *.so && find streams sinks processors online_models schemas -name '*.so' -delete

# Without a compiler the build needs only setuptools, and so no environment of its own.
define INSTALL_SOURCE
@$(CLEAR)
$(PIP) $(shell grep -o 'setuptools==[0-9.]*' pyproject.toml)
CC=none $(PIP) --no-build-isolation --editable .
@touch .venv/.runnable
endef

define INSTALL_COMPILED
@echo "Compiling the engine, which takes a few minutes"
@$(CLEAR)
$(PIP) --editable .
@touch .venv/.runnable
endef

# As in pip, a dependency's file that this Python can't parse is no error.
define FINISH
@$(BIN)/python -m compileall -qq -j 0 .venv/lib >/dev/null 2>&1 || true
@touch .venv/.installed
endef

.venv/.runnable: .venv/.required pyproject.toml setup.py
	$(INSTALL_SOURCE)

.venv/.installed: .venv/.required pyproject.toml setup.py $(if $(IS_COMPILED),$(SOURCES))
	$(INSTALL_COMPILED)
	$(FINISH)

# For work on the engine: its source runs as it is, until `make compiled`.
uncompiled: .venv/.required
	$(INSTALL_SOURCE)
	$(FINISH)

compiled: .venv/.required
	$(INSTALL_COMPILED)
	$(FINISH)

.venv/.dev-installed: .venv/.required requirements-dev.lock
	$(BIN)/pip install --quiet --requirement requirements-dev.lock
	touch $@

# The demo does not wait for a first compilation. It keeps a compiled engine up to date.
demo: $(if $(IS_COMPILED),install,.venv/.runnable)
	@set -- *.so; test -e "$$1" || echo 'The demo runs the engine uncompiled. For your own logs, `make install` compiles it.'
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
	$(LOCK) --all-extras --group dev --constraint requirements.lock --output-file requirements-dev.lock
