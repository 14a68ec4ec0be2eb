#!/usr/bin/env bash
# A short run of Figure 2 must learn the drift of W^2, and both bands must hold about 68% of W.
source "$(dirname "$0")/script.bash"

"$program" --paths 4000 --epochs 5 --figure-only --out .
within last_observation 6e-3 9e-3
within metric 1e-7 1e-3
within coverage 0.6 0.76
within coverage_of_output 0.64 0.72
grep -q 'one sigma' bm_variance.svg
