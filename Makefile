PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

# Install toikake into .venv, and find the questions in the example posts.
demo: .venv/.demo
	@$(BIN)/toikake segment examples

# Install the development tools too, and run every check.
test: lint
	$(BIN)/pytest

# mypy and import-linter do not follow `package-dir`, so they get the installed layout, in links.
lint: .venv/.test
	@rm -rf .installed && mkdir -p .installed/toikake
	@ln -s $(abspath $(wildcard toikake/*) corpora relations segmenter tipqa) .installed/toikake
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .installed && ../$(BIN)/lint-imports ../pyproject.toml --no-cache
	$(BIN)/mypy

.venv/.demo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

-include recipes/models.mk
