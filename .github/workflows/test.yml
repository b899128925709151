name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
          cache: pip
      - run: python start.py test
      - run: python start.py test -m slow
      - if: runner.os == 'Linux'
        run: .venv/bin/ruff check . && .venv/bin/ruff format --check . && .venv/bin/mypy
      - if: runner.os == 'Linux'
        run: .venv/bin/python scripts/check_wheels.py
      - if: runner.os == 'Linux'
        run: .venv/bin/pytest tests/mutation -n auto --dist load
