#!/usr/bin/env bash
# A short run of the fBM experiment must beat every Markov predictor, and write its plot.
source "$(dirname "$0")/script.bash"

"$program" --paths 2000 --epochs 3 --out .
within metric 1e-5 0.02
within best_markov 0.06 0.09
grep -q 'exact expectation' fbm.svg

refuses 'hurst: expected' --hurst 2
refuses 'paths: expected' --paths 1000000000
