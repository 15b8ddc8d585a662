name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: |
          version="$(python3 -c 'import runpy; print(runpy.run_path("bvdesk/version.py")["__version__"])')"
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but bvdesk/version.py says $version."
            exit 1
          fi

  app:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # The app needs a glibc as new as its builder's, so Linux is built in an older system than the runner's.
          - { name: linux, runner: ubuntu-24.04, container: "ubuntu:22.04", app: dist/bvdesk/bvdesk }
          - { name: windows, runner: windows-2025, container: "", app: dist/bvdesk/bvdesk.com }
          - { name: macos, runner: macos-15, container: "", app: dist/bvdesk.app/Contents/MacOS/bvdesk }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - name: Add what Python needs to the container
        if: matrix.name == 'linux'
        run: |
          apt-get update
          apt-get install --yes ca-certificates git libsqlite3-0 libexpat1 libreadline8 lsb-release xz-utils
          # The runner's own Pythons need its newer glibc. With an empty cache, one for the container is fetched.
          echo "AGENT_TOOLSDIRECTORY=/opt/container-tools" >> "$GITHUB_ENV"
      - name: Install NSIS
        if: matrix.name == 'windows'
        run: choco install nsis --no-progress
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Test
        run: python dev.py test
      - name: Build
        run: python dev.py build
      - name: Self-test
        run: ${{ matrix.app }} self-test
      - uses: actions/upload-artifact@v6
        with:
          name: bvdesk-${{ matrix.name }}
          if-no-files-found: error
          compression-level: 0
          path: |
            dist/*.tar.xz
            dist/*.deb
            dist/*.zip
            dist/*-setup.exe
            dist/*.dmg

  release:
    # A system that failed has uploaded nothing, and the others' installers go out without it.
    if: ${{ !cancelled() && github.ref_type == 'tag' && needs.version.result == 'success' }}
    needs: [version, app]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Attach the installers
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          ls bvdesk*  # no release without an installer
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md."
          gh release upload "$GITHUB_REF_NAME" --clobber ./*
