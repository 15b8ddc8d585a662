name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Test
        if: runner.os == 'Linux'
        run: python dev.py test
      - name: Build
        run: python packaging/build.py
      - name: Self-test
        run: dist/bvdesk/bvdesk self-test
      - uses: actions/upload-artifact@v4
        with:
          name: bvdesk-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.deb
