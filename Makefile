PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
INSTALLED := .venv/installed
INSTALLED_DEV := .venv/installed-dev
INTEROP ?= $(HOME)/.cache/segformer-interop
INSTALLED_NODE := node_modules/.package-lock.json

# Packages are installed uncompiled, so without bytecode every start would compile torch and Streamlit anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install install-dev test quick lint docs interop

run: $(INSTALLED)
	$(BIN)/segformer serve

install: $(INSTALLED)

install-dev: $(INSTALLED_DEV) $(INSTALLED_NODE)

# The test processes share the cores, so more threads in torch would only wait for each other.
test: $(INSTALLED_DEV) $(INSTALLED_NODE)
	npm test
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile

# Leaves out the tests that start a browser, PostgreSQL or another process, or train a model.
quick: $(INSTALLED_DEV)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile -m "not slow"

lint: $(INSTALLED_DEV) $(INSTALLED_NODE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint

docs: $(INSTALLED)
	$(BIN)/python -m segformer.cli.reference > docs/commands.md

# Sends our exports through the real Label Studio and doccano. Each has an environment of its own, under $(INTEROP).
interop: $(INSTALLED_DEV) $(INTEROP)/label-studio/installed $(INTEROP)/doccano/installed
	SEGFORMER_INTEROP=$(abspath $(INTEROP)) $(BIN)/pytest tests/interop

$(INTEROP)/%/installed: tests/interop/%.txt
	test -x $(@D)/bin/python || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --no-compile -r $<
	touch $@

# Python compiles what it imports; compiling every file of every package would take minutes.
$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile -r requirements.txt
	touch $@

$(INSTALLED_DEV): $(INSTALLED) requirements-dev.txt
	$(BIN)/pip install --no-compile -r requirements-dev.txt
	touch $@

# Only the checks need Node.js, 20.11 or later.
$(INSTALLED_NODE): package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@
