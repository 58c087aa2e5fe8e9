PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
INSTALLED_DEV := .venv/installed-dev

# Packages are installed uncompiled, so without bytecode every start would compile torch and Streamlit anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install test lint docs

run: $(INSTALLED)
	$(BIN)/segformer serve

install: $(INSTALLED)

# Two test processes keep two cores busy, and more threads in torch would only wait for each other.
test: $(INSTALLED_DEV)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED_DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python -m cli.reference > docs/commands.md

# Python compiles what it imports; compiling every file of every package would take minutes.
$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile -r requirements.txt
	touch $@

$(INSTALLED_DEV): $(INSTALLED) requirements-dev.txt
	$(BIN)/pip install --no-compile -r requirements-dev.txt
	touch $@
