PYTHON ?= python3
BIN := .venv/bin
PLATFORMS := x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-manylinux_2_28 aarch64-manylinux_2_28
PYTHONS := 3.11 3.12 3.13 3.14

.PHONY: demo test lint platforms lock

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

# The core installs without a compiler, and calls nothing that one of the systems lacks.
platforms: .venv/.installed-dev
	@for platform in $(PLATFORMS); do for python in $(PYTHONS); do \
		echo "Wheels for $$platform, Python $$python"; \
		$(BIN)/uv pip compile --quiet --only-binary :all: --python-platform $$platform \
			--python-version $$python pyproject.toml >/dev/null || exit 1; \
	done; done
	$(BIN)/mypy --strict --platform win32 --cache-dir .mypy_cache/win32 src

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev --output-file requirements.lock pyproject.toml

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "sitefold needs Python 3.11 or later, and $(PYTHON) is not that. Name one: make demo PYTHON=python3.13" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m ensurepip >/dev/null
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	@touch $@
