PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint lock

demo: .venv/.installed
	$(BIN)/sitefold build examples/site --source-url https://docs.example.com/ --output example-mirror
	@echo "Open example-mirror/contents.html in a browser, or read example-mirror/llms.txt."
	@echo "To have the sitefold command in this shell: . $(BIN)/activate"

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev --output-file requirements.lock pyproject.toml

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m ensurepip >/dev/null
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	@touch $@
