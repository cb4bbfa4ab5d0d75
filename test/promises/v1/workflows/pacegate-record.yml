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
        uses: pacegate/pacegate@v0
        with:
          stage: plan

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
          persist-credentials: false
      - uses: pacegate/pacegate@v0
        with:
          stage: measure
          job: ${{ toJSON(matrix.job) }}

  judge:
    needs: [plan, measure]
    if: ${{ !cancelled() && needs.plan.outputs.run == 'true' }}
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
        uses: pacegate/pacegate@v0
        with:
          stage: judge
          plan: ${{ needs.plan.outputs.plan }}
          jobs: ${{ toJSON(needs) }}
