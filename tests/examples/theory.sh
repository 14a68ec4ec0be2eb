#!/usr/bin/env bash
# The example exits with an error if any statement fails its check.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$1" --out "$work"
grep -q '"recovery_error"' "$work/results.json"
grep -q 'Splitting theorem' "$work/theory.svg"
