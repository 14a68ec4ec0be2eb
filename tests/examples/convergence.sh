#!/usr/bin/env bash
# On a short run, the largest model must beat the smallest, and the most paths the fewest.
source "$(dirname "$0")/script.bash"

"$program" --paths 2000 --epochs 3 --out . | tee tables
awk -F' *[|] *' '
  $3 == "Metric" { first = "" }
  $2 + 0 > 0 { last = $3; if (first == "") first = $3 }
  NF == 0 { fallen += last < first / 2 }
  END { exit fallen != 2 }' tables
