# The tests that .ci/run can only run under Wine and on an imitation of a Mac's disk, on the real systems.
name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: platforms-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows, macos]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 40
    defaults:
      run:
        shell: bash # on Windows that is Git Bash, whose `sh` some tests start
    steps:
      - name: Check the files out with the line ends that they have
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --constraint constraints.txt --editable '.[test]'
      - run: python -m tests.platforms ${{ matrix.system }}
      - run: memjog demo
