name: CI

on:
  push:
    branches: [main]
  pull_request:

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
    name: Where code can't run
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
