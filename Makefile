PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install run test lint pins

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable '.[model]'
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

run: install
	$(BIN)/epithet serve --demo --port $(PORT)

# The tests start Python a few hundred times, and would compile the project for each.
unexport PYTHONDONTWRITEBYTECODE

test: install .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

PIN := $(BIN)/pip-compile --quiet --no-header --no-annotate --no-emit-options --strip-extras

pins: install
	$(BIN)/pip install --quiet pip-tools
	$(PIN) --output-file requirements.txt pyproject.toml
	$(PIN) --output-file requirements-dev.txt --extra dev --constraint requirements.txt pyproject.toml
