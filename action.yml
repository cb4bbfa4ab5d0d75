name: pacegate
description: The performance gate for CI. It judges benchmark results against the right baseline, and tells the pull request.
branding:
  icon: activity
  color: green

# docs/reference/ci.md says which stages take each input.
inputs:
  stage:
    description: "`run` does everything in this job. `plan`, `measure`, `judge` and `close` share the work among jobs. `triage` opens issues for regressions on the default branch."
    default: judge
  config:
    description: The path of pacegate.yml, unless it is the nearest one.
  token:
    description: "The token for GitHub's API. The default is the job's own. Benchmarks never get it."
  job:
    description: "For measure: one entry of the output `jobs` or `again`, as JSON."
  reports:
    description: "The harness's own reports, to upload. One path or glob a line."
  results:
    description: The harness's output for one suite, one path or glob a line. Without it, the results of the run's measure jobs are judged.
  plan:
    description: The output `plan` of the stage plan.
  jobs:
    description: "`toJSON(needs)`. If a job failed or was cancelled, missing rows are failed."
  second-run:
    description: "`true` if the workflow runs the jobs of the output `again`, and then judges once more."
  skip:
    description: A reason to conclude the check without measuring.
  comment:
    description: "When to comment: `always`, `moved` or `never`."
  cc:
    description: Whom to mention when the gate fails, such as `@USER,@ORG/TEAM`.
  expect:
    description: "The suites that the check waits for, with commas between them."
  golden:
    description: A golden file to judge against, in place of the history.
  store:
    description: "Where runs are kept: `artifacts:NAME`, `git:BRANCH`, `s3://…`, `hf://datasets/…`, `postgres://…`, or a folder outside the checkout."
  suite:
    description: The suite that `results` belong to.
  machine:
    description: The kind of machine that ran the benchmarks.
  format:
    description: The format of `results`, where detection needs help.
  better:
    description: "`higher` or `lower`, where the unit does not say."
  warn:
    description: "Worse than this is suspect: `10%` or `1.10x`."
  fail:
    description: "Worse than this is regressed: `15%` or `1.15x`."
  fail-on:
    description: The verdicts that fail the gate, or `none`. The default is `regressed,failed`.
  sensitivity:
    description: "How readily learned noise raises an alarm: `low`, `normal` or `high`."
  record:
    description: "`false` to record nothing, even on the default branch."
  check:
    description: "`false` to write no check run, where the required check is a job's own status."
  summary:
    description: "`false` to write no step summary."
  budget:
    description: "For triage: how long to bisect for, such as `30m`. Without it, nothing is bisected."

outputs:
  run:
    description: "From plan: `true` if there is anything to measure or judge."
    value: ${{ steps.run.outputs.run }}
  plan:
    description: "From plan: JSON for the input `plan`."
    value: ${{ steps.run.outputs.plan }}
  jobs:
    description: "From plan: a JSON list of the jobs to measure, for a matrix."
    value: ${{ steps.run.outputs.jobs }}
  fail-fast:
    description: "From plan: `true` if one failed job is to cancel the others."
    value: ${{ steps.run.outputs.fail-fast }}
  outcome:
    description: "`pass`, `warn`, `fail`, `error` or `skipped`."
    value: ${{ steps.run.outputs.outcome }}
  rerun:
    description: "`true` if a second run would settle a suspect row."
    value: ${{ steps.run.outputs.rerun }}
  again:
    description: "A JSON list of the jobs to measure next: second runs, and runs of the base."
    value: ${{ steps.run.outputs.again }}
  regressed:
    description: How many rows regressed.
    value: ${{ steps.run.outputs.regressed }}
  baseline:
    description: The baseline's commit.
    value: ${{ steps.run.outputs.baseline }}
  report:
    description: The folder of the reports and a golden file's patch.
    value: ${{ steps.run.outputs.report }}
  artifact:
    description: "From measure and judge: the name of the artifact that holds the results, or the reports."
    value: ${{ steps.run.outputs.artifact }}
  store-name:
    description: "For an `artifacts:` store: the name of the uploaded history."
    value: ${{ steps.run.outputs.store-name }}
  store-path:
    description: "For an `artifacts:` store: its folder."
    value: ${{ steps.run.outputs.store-path }}

runs:
  using: composite
  steps:
    # setup-node changes PATH for the rest of the job, so the earlier one is noted and put back.
    - id: path
      if: runner.os != 'Windows'
      shell: bash
      run: echo "path=$PATH" >>"$GITHUB_OUTPUT"
    - id: windows-path
      if: runner.os == 'Windows'
      shell: cmd
      run: '>>"%GITHUB_OUTPUT%" echo path=%PATH%'
    - uses: actions/setup-node@v6
      with:
        node-version: "24"
        package-manager-cache: false
    - id: install
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        EARLIER_PATH: ${{ steps.path.outputs.path || steps.windows-path.outputs.path }}
      run: bash scripts/install-action.sh
    - id: run
      shell: bash
      env:
        PACEGATE_ACTION_NODE: ${{ steps.install.outputs.node }}
        PACEGATE_INPUTS: ${{ toJSON(inputs) }}
        GITHUB_TOKEN: ${{ inputs.token || github.token }}
      run: exec "$PACEGATE_ACTION_NODE" "$GITHUB_ACTION_PATH/dist/cli.js" action
    - name: Upload the history
      if: always() && steps.run.outputs.store-name != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.run.outputs.store-name }}
        path: ${{ steps.run.outputs.store-path }}
        retention-days: 90
        overwrite: true
        include-hidden-files: true
        if-no-files-found: error
    # upload-artifact refuses to work on Enterprise Server, Gitea and Forgejo. That must not fail a job for its reports.
    - name: Upload the results or the reports
      if: always() && steps.run.outputs.artifact != '' && (inputs.stage == 'measure' || steps.run.outputs.uploads == 'true')
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.run.outputs.results || steps.run.outputs.report }}
        retention-days: 30
        overwrite: true
        include-hidden-files: true
    - name: Upload the harness's files
      if: always() && steps.run.outputs.raw-name != '' && steps.run.outputs.uploads == 'true'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.run.outputs.raw-name }}
        path: ${{ join(fromJSON(steps.run.outputs.raw-paths), fromJSON('"\n"')) }}
        retention-days: 30
