PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

# Install toikake into .venv, and find the questions in the example posts.
demo: .venv/.demo
	@$(BIN)/toikake segment examples

# Install the development tools too, and run every check.
test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest

.venv/.demo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
