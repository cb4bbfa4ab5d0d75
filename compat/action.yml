name: pacegate in place of github-action-benchmark
description: Takes the inputs of github-action-benchmark, imports its history, and judges with pacegate.
branding:
  icon: activity
  color: green

inputs:
  name:
    description: The suite, and the entry of the old history to import.
    default: Benchmark
  tool:
    description: The harness, by github-action-benchmark's name for it. The two custom tools give the direction.
    required: true
  output-file-path:
    description: The file that the benchmarks wrote.
    required: true
  gh-pages-branch:
    description: The branch that holds the history.
    default: gh-pages
  gh-repository:
    description: Another repository that holds the branch, as github.com/OWNER/REPO. It needs github-token.
  benchmark-data-dir-path:
    description: The folder of the data.js to import.
    default: dev/bench
  github-token:
    description: The token for comments and the branch. The default is the job's own.
  ref:
    description: Has no effect.
  auto-push:
    description: Records runs of the default branch on gh-pages-branch.
    default: "false"
  skip-fetch-gh-pages:
    description: Has no effect.
    default: "false"
  comment-always:
    description: Comments on every run.
    default: "false"
  summary-always:
    description: Writes the step summary.
    default: "false"
  save-data-file:
    description: If false, nothing is recorded.
    default: "true"
  comment-on-alert:
    description: Comments when a result moved past alert-threshold.
    default: "false"
  alert-threshold:
    description: A ratio to the run before. 115% is 15% worse.
    default: 200%
  fail-on-alert:
    description: Fails the step past fail-threshold, or if a benchmark failed.
    default: "false"
  fail-threshold:
    description: A ratio, no lower than alert-threshold, which is its default.
  alert-comment-cc-users:
    description: Whom to mention when the gate fails, such as @USER,@ORG/TEAM.
  external-data-json-path:
    description: A file that holds the history, in place of a branch.
  max-items-in-chart:
    description: Has no effect.
  go-force-package-suffix:
    description: Has no effect.
    default: "false"

outputs:
  outcome:
    description: "`pass`, `warn`, `fail`, `error` or `skipped`."
    value: ${{ steps.run.outputs.outcome }}
  regressed:
    description: How many rows regressed.
    value: ${{ steps.run.outputs.regressed }}
  baseline:
    description: The baseline's commit.
    value: ${{ steps.run.outputs.baseline }}
  report:
    description: The folder of the reports and a golden file's patch.
    value: ${{ steps.run.outputs.report }}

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
      working-directory: ${{ github.action_path }}/..
      env:
        EARLIER_PATH: ${{ steps.path.outputs.path || steps.windows-path.outputs.path }}
      run: bash scripts/install-action.sh
    - id: run
      shell: bash
      env:
        PACEGATE_ACTION_NODE: ${{ steps.install.outputs.node }}
        PACEGATE_INPUTS: ${{ toJSON(inputs) }}
        GITHUB_TOKEN: ${{ inputs.github-token || github.token }}
      run: exec "$PACEGATE_ACTION_NODE" "$GITHUB_ACTION_PATH/../dist/cli.js" compat
    - name: Upload the reports
      if: always() && steps.run.outputs.artifact != '' && steps.run.outputs.uploads == 'true'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.run.outputs.report }}
        retention-days: 30
        overwrite: true
