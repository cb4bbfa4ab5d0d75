# A tag such as v1.2.3 releases that commit: the npm package as the release's file, and the built action as two tags.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions: {}

jobs:
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - name: The tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm test
      - name: Release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          node scripts/release.mjs "$GITHUB_REPOSITORY" "$RUNNER_TEMP/release"
          git push origin "action-$GITHUB_REF_NAME" "+refs/tags/${GITHUB_REF_NAME%%.*}"
          gh release create "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/*.tgz --verify-tag --generate-notes
