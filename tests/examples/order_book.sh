#!/usr/bin/env bash
# The protocol on a made-up book whose mid price swings back and forth, so that skill is possible.
source "$(dirname "$0")/script.bash"

awk 'BEGIN {
  printf "time"
  for (level = 1; level <= 10; ++level) printf ",ask_price_%d,bid_price_%d", level, level
  for (t = 0; t < 700; ++t) {
    printf "\n%d", t
    mid = 100 + sin(t / 4)
    for (level = 1; level <= 10; ++level) printf ",%.4f,%.4f", mid + level / 10, mid - level / 10
  }
}' >book.csv
"$program" book.csv --windows 100 --epochs 6 --out . | tee tables

# The last observation's error is 2 sin(10 / 8)^2 = 1.80. Both learners must be clearly below it.
awk -F' *[|] *' '
  $2 == "last observation" { ok += $3 > 1.6 && $3 < 2 }
  $2 == "linear regression" || $2 == "PD-NJ-ODE" { ok += $3 < 1 && $4 ~ /\[-.*, -.*\]/ }
  $2 == "decrease" { ok += $4 < 0 && $5 < 0 }
  $2 == "increase" { ok += $4 > 0 && $5 > 0 }
  END { exit ok != 5 }' tables
