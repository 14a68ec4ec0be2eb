#!/usr/bin/env bash
# The example exits with an error if any statement fails its check.
source "$(dirname "$0")/script.bash"

"$program" --out .
grep -q '"recovery_error"' results.json
grep -q 'Splitting theorem' theory.svg
