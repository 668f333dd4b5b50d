PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= test
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

# The tests start hundreds of Pythons, and each would compile memjog and rewrite the tests' asserts again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test lint format reference pin

demo: $(VENV)/installed
	@$(BIN)/memjog demo

# Nearly every test in these folders is slow.
SLOW_FOLDERS := agents fronts platforms released sync

quick: $(VENV)/installed-$(EXTRAS)
	$(BIN)/pytest -q -n auto -m 'not slow and not hypothesis' $(SLOW_FOLDERS:%=--ignore=tests/%) $(ARGS)

test: $(VENV)/installed-$(EXTRAS)
	$(BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

reference: $(VENV)/installed-$(EXTRAS)
	$(BIN)/python -m tests.reference
	$(BIN)/python -m tests.picture

# RELEASE is the folder that holds a release's installed `memjog` and `python`.
pin: $(VENV)/installed-$(EXTRAS)
	$(BIN)/python -m tests.released.record $(RELEASE)

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	@touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(INSTALL) '.[$*]'
	@touch $@
