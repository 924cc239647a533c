PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/installed
	@scripts/install-browser.sh $(BIN)/python

.venv/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	scripts/install-torch.sh $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci

demo: install
	$(BIN)/pix2act demo

lint: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint .

test: lint
	$(BIN)/pytest
