#!/usr/bin/env bash
# misuse.sh COMPILER [FLAGS]: common mistakes stop the build with a plain message.
set -euo pipefail
source=$(dirname "$0")/misuse.cpp.in

status=0
while read -r number words; do
  first=$("$@" -std=c++20 -fsyntax-only -Wfatal-errors -DCASE="$number" -x c++ "$source" 2>&1 |
    grep 'error: ' || true)
  if [[ $first != *"sigrep: "*"$words"* ]]; then
    echo "case $number should say '$words', but says: ${first:-nothing}" >&2
    status=1
  fi
done < <(sed -nE 's|^#(el)?if CASE == ([0-9]+) +// |\2 |p' "$source")
exit $status
