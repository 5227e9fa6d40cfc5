PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow gpu lint lint-widgets

run: .venv/installed
	$(BIN)/aeviz app

test: .venv/installed-dev
	$(BIN)/pytest -n 2 -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -n 2 -m slow

gpu: .venv/installed-dev
	$(BIN)/python -m benchmarks.gpu

lint: .venv/installed-dev lint-widgets
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ifeq ($(CI)$(shell command -v npm),)
lint-widgets:
	@echo "Skipping the checks of the widgets: they need Node.js 20 or later, from https://nodejs.org."
else
lint-widgets: node_modules/.package-lock.json
	npx biome ci --error-on-warnings
	npx tsc
	npx eslint aeviz/ui/widgets
	npx stylelint "aeviz/ui/widgets/**/*.css"
endif

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -I scripts/platforms.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci
