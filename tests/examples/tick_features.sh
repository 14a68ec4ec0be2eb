#!/usr/bin/env bash
# The streamed realised variance equals the sum of squares, and a restart changes no feature.
source "$(dirname "$0")/script.bash"

awk 'BEGIN { print "Time,Price"; for (t = 0; t < 60; ++t) printf "09:30:%02d.5,%f\n", t, 100 + sin(t * t) }' >ticks.csv
"$program" ticks.csv --window 7 --out . |
  awk -F' *[|] *' '$2 == 60 { ok = $3 == 39 && $4 < 1e-10 && $5 == 0 } END { exit !ok }'
grep -aq "'shape': (60, 39)" features.npy
