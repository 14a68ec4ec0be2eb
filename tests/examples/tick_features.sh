#!/usr/bin/env bash
# The streamed realised variance equals the sum of squares, and a restart changes no feature.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

awk 'BEGIN { print "Time,Price"; for (t = 0; t < 60; ++t) printf "09:30:%02d.5,%f\n", t, 100 + sin(t * t) }' >"$work/ticks.csv"
"$1" "$work/ticks.csv" --window 7 --out "$work" |
  awk -F' *[|] *' '$2 == 60 { ok = $3 == 39 && $4 < 1e-10 && $5 == 0 } END { exit !ok }'
grep -aq "'shape': (60, 39)" "$work/features.npy"
