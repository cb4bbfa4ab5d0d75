# Judges the default branch and records it. No other workflow writes the baseline.
# Keep this file's name, give it no inputs, and restore no cache in it.
name: pacegate record
on:
  push:
    branches: [main]
  schedule:
    - cron: 17 3 * * *
  workflow_dispatch:
permissions: {}

jobs:
  plan:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      run: ${{ steps.pacegate.outputs.run }}
      plan: ${{ steps.pacegate.outputs.plan }}
      jobs: ${{ steps.pacegate.outputs.jobs }}
      fail-fast: ${{ steps.pacegate.outputs.fail-fast }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: pacegate
        uses: ./
        with:
          stage: plan
          config: bench/pacegate.yml

  measure:
    needs: plan
    if: needs.plan.outputs.run == 'true' && needs.plan.outputs.jobs != '[]'
    name: ${{ matrix.job.role }} ${{ matrix.job.id }}
    strategy:
      fail-fast: ${{ needs.plan.outputs.fail-fast == 'true' }}
      matrix:
        job: ${{ fromJSON(needs.plan.outputs.jobs) }}
    runs-on: ${{ matrix.job.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ matrix.job.ref }}
          fetch-depth: ${{ matrix.job.race && '0' || '1' }}
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - uses: ./
        with:
          stage: measure
          job: ${{ toJSON(matrix.job) }}
          config: bench/pacegate.yml

  judge:
    needs: [plan, measure]
    if: ${{ !cancelled() && needs.plan.outputs.run == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      checks: read
      pull-requests: read
    outputs:
      again: ${{ steps.pacegate.outputs.again }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          filter: blob:none
      - id: pacegate
        uses: ./
        with:
          stage: judge
          plan: ${{ needs.plan.outputs.plan }}
          jobs: ${{ toJSON(needs) }}
          second-run: true
          config: bench/pacegate.yml

  again:
    needs: judge
    if: ${{ !cancelled() && needs.judge.outputs.again != '' && needs.judge.outputs.again != '[]' }}
    name: ${{ matrix.job.role }} ${{ matrix.job.id }}
    strategy:
      fail-fast: false
      matrix:
        job: ${{ fromJSON(needs.judge.outputs.again) }}
    runs-on: ${{ matrix.job.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ matrix.job.ref }}
          fetch-depth: ${{ matrix.job.race && '0' || '1' }}
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - uses: ./
        with:
          stage: measure
          job: ${{ toJSON(matrix.job) }}
          config: bench/pacegate.yml

  settle:
    needs: [plan, measure, judge, again]
    if: ${{ !cancelled() && needs.judge.outputs.again != '' && needs.judge.outputs.again != '[]' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      checks: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          filter: blob:none
      - id: pacegate
        uses: ./
        with:
          stage: judge
          plan: ${{ needs.plan.outputs.plan }}
          jobs: ${{ toJSON(needs) }}
          record: false
          config: bench/pacegate.yml
