#!/usr/bin/env bash
# For action.yml and compat/action.yml, after setup-node: builds pacegate, and gives the job its own Node back.
set -euo pipefail
cd "$(dirname "$0")/.."

echo "node=$(node -p process.execPath)" >>"$GITHUB_OUTPUT"
# An entry of GITHUB_PATH cannot be taken back, but the whole earlier PATH can go in front of it.
echo "$EARLIER_PATH" >>"$GITHUB_PATH"

if [[ ! -f dist/types/index.d.ts ]]; then
  npm ci --ignore-scripts --include=dev --no-audit --no-fund
  node scripts/build.mjs
fi
