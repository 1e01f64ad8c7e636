name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        # The usual steps, and those for GIMP 3.2.
        steps: ['', test-14]
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # The Debian roots need mounts of their own.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run ${{ matrix.steps }}

  bundle:
    strategy:
      matrix:
        system: [linux, windows]
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run bundle-${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: bundle-${{ matrix.system }}
          path: out/sparse-denoise-*
          if-no-files-found: error

  # This job and the next are previews, so a release does not wait for them.
  gimp-on-windows:
    needs: bundle
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: bundle-windows
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Run GIMP's own installer
        run: choco install gimp --yes --no-progress
      - name: Install the bundle
        run: |
          consoles=("$PROGRAMFILES"/GIMP\ 3*/bin/gimp-console-3.?.exe)
          echo "CONSOLE=${consoles[0]}" >>"$GITHUB_ENV"
          "${consoles[0]}" --batch-interpreter=plug-in-script-fu-eval -b '(gimp-version)' --quit
          7z x -obundle sparse-denoise-windows-x86_64.zip
          bundle/install.cmd </dev/null
      - name: Denoise the sample
        run: |
          "$CONSOLE" --batch-interpreter=plug-in-script-fu-eval --quit \
            -b '(load "data/demonstrate.scm") (demonstrate "data/sample.png" ".")' \
            -b '(load ".ci/effect.scm") (try-effect "data/sample.png" "effect.png")'
          python -m pip install numpy pillow
          python .ci/smoother.py before.png after.png effect.png

  gimp-on-macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.13'
      - name: Install GIMP's own app
        run: brew install --cask gimp
      - name: Build the plug-in and denoise the sample
        run: |
          .ci/try-macos
          python -m pip install numpy pillow
          python .ci/smoother.py before.png after.png

  release:
    if: github.ref_type == 'tag'
    needs: [tests, bundle]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: bundle-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum sparse-denoise-* >SHA256SUMS
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --generate-notes
          gh release upload --clobber "$GITHUB_REF_NAME" sparse-denoise-* SHA256SUMS
