name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    container: python:${{ matrix.python }}-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: bash .ci/run

  other-systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    env:
      # The tests read and write their own files as UTF-8.
      PYTHONUTF8: "1"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python -m pip install --requirement requirements.lock --editable .
      - run: python -m pytest --numprocesses auto --dist worksteal
