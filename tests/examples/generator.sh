#!/usr/bin/env bash
# Through either kind of feature, training must teach the generator the market's volatility, its
# heavy tails and its leverage. Untrained it has 1.0, 3.0 and 0.
source "$(dirname "$0")/script.bash"

for features in "" --reservoir; do
  "$program" --steps 150 $features --out .
  within trained_volatility 1.5 1.8
  within trained_kurtosis 3.5 5.5
  within trained_leverage -0.3 -0.1
done
grep -q 'Leverage' generator.svg

refuses 'steps: expected' --steps 0
