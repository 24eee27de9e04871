name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: debian:12
      # Tests kill processes, and something has to reap the orphans. The soak makes namespaces.
      options: --init --privileged
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
      - run: make --jobs 2 lint try-wheel
      - run: make test
