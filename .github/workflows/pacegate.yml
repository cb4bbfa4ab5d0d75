# Races each pull request against its base, and records the default branch. Require the check `pacegate`.
name: pacegate
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  workflow_dispatch:
concurrency:
  group: pacegate-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  pacegate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - uses: ./
        with:
          stage: run
          config: bench/pacegate.yml
