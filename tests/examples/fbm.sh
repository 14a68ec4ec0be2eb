#!/usr/bin/env bash
# A short run of the fBM experiment must beat every Markov predictor, and write its plot.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

"$1" --paths 2000 --epochs 3 --out "$out"
figure() { sed -n "s/^  \"$1\": \([-+.e0-9]*\),\?$/\1/p" "$out/results.json"; }
awk -v model="$(figure metric)" -v markov="$(figure best_markov)" \
  'BEGIN { exit !(model > 0 && model < 0.02 && markov > 0.06 && markov < 0.09) }'
grep -q 'exact expectation' "$out/fbm.svg"

if "$1" --hurst 2 --out "$out" 2>"$out/error"; then exit 1; fi
grep -q 'hurst: expected' "$out/error"
