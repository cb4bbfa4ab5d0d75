# Obeys commands in comments. `kill` finds its runs by their run-name, and plan's `if` must hold ci.prefix.
# measure and again run the pull request's code: give them no secret, no cache and no permission to write.
name: pacegate command
run-name: "pacegate command for #${{ github.event.issue.number }}"
on:
  issue_comment:
    types: [created]

jobs:
  plan:
    if: github.event.issue.pull_request && (contains(github.event.comment.body, '/pacegate') || contains(github.event.comment.body, '/benchmark'))
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: write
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
        uses: ./
        with:
          stage: plan
          check: false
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
          fetch-depth: 0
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
      pull-requests: write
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
          check: false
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
          fetch-depth: 0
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
      pull-requests: write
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
          check: false
          config: bench/pacegate.yml
