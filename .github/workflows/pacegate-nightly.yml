# Starts the nightly run. After 60 idle days GitHub disables a workflow that has a schedule, so this one stands apart.
name: pacegate nightly
on:
  schedule:
    - cron: 17 3 * * *

jobs:
  start:
    runs-on: ubuntu-latest
    permissions:
      actions: write
    steps:
      - run: gh workflow run pacegate.yml --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
