# Gates pull requests and the merge queue. It never records.
# A push cancels the pull request's older run. A label starts a run beside it.
name: pacegate
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  merge_group:
concurrency:
  group: pacegate-${{ github.event.pull_request.number || github.ref }}-${{ github.event.label.name }}
  cancel-in-progress: true
permissions: {}

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      checks: write
      pull-requests: read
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
      checks: write
      pull-requests: write
    outputs:
      again: ${{ steps.pacegate.outputs.again }}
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
          second-run: true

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
          persist-credentials: false
      - uses: pacegate/pacegate@v0
        with:
          stage: measure
          job: ${{ toJSON(matrix.job) }}

  settle:
    needs: [plan, measure, judge, again]
    if: ${{ !cancelled() && needs.judge.outputs.again != '' && needs.judge.outputs.again != '[]' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
      checks: write
      pull-requests: write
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
