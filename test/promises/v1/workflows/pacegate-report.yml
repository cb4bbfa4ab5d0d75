# Reports on pull requests from forks and Dependabot, whose own runs cannot write.
# It reads their results as data. Never check out or run their code here.
name: pacegate report
on:
  workflow_run:
    workflows: [pacegate]
    types: [completed]
permissions: {}

jobs:
  judge:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled' && (github.event.workflow_run.head_repository.full_name != github.repository || github.event.workflow_run.actor.login == 'dependabot[bot]')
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
