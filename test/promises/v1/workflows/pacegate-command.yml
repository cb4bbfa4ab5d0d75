# Obeys commands in comments. `kill` finds its runs by their run-name, and plan's `if` must hold ci.prefix.
# measure and again run the pull request's code: give them no secret, no cache and no permission to write.
name: pacegate command
run-name: "pacegate command for #${{ github.event.issue.number }}"
on:
  issue_comment:
    types: [created]
permissions: {}

jobs:
  plan:
    if: github.event.issue.pull_request && (contains(github.event.comment.body, '/pacegate') || contains(github.event.comment.body, '/benchmark'))
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: write
      checks: write
      pull-requests: write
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
