name: CI

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  debian:
    name: All checks, in the dev container
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: docker build --tag rootwalk .devcontainer
      - run: docker run --shm-size=1g --volume "$PWD:/rootwalk" --workdir /rootwalk rootwalk .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: debian-package
          path: build/rootwalk_*.deb
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/site

  site:
    name: Publish the site
    if: github.event_name == 'push'
    needs: debian
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    concurrency: site
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

  release:
    name: Attach the Debian package to the release
    if: github.event_name == 'release'
    needs: debian
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: debian-package
      - run: gh release upload "$TAG" ./rootwalk_*.deb --clobber --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}

  clang:
    name: The tests, built with clang
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: docker build --tag rootwalk .devcontainer
      - run: >
          docker run --shm-size=1g --volume "$PWD:/rootwalk" --workdir /rootwalk --env CXX=clang++
          rootwalk sh -c 'apt-get update && apt-get install -y clang && scripts/test'

  elsewhere:
    name: On other machines, with the simulator
    strategy:
      fail-fast: false
      matrix:
        machine: [ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'macOS'
        run: brew install graphviz ninja
      - run: .ci/elsewhere
