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
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: python start.py test
      - run: python start.py test -m slow
      - if: runner.os == 'Linux'
        run: .venv/bin/ruff check . && .venv/bin/ruff format --check . && .venv/bin/mypy
      - if: runner.os == 'Linux'
        run: .venv/bin/python scripts/check_wheels.py
      - if: runner.os == 'Linux'
        run: .venv/bin/pytest tests/mutation -n auto --dist load
