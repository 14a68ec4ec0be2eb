# Sourced by each script test: $program is the example, and the working folder is a temporary one.
set -Eeuo pipefail
program=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
touch err
trap 'echo "$0: the check at line ${BASH_LINENO[0]} or $LINENO failed" >&2; cat err >&2' ERR

# refuses TEXT ARGS...: the program fails, and its message has TEXT in it.
refuses() {
  if "$program" "${@:2}" >/dev/null 2>err; then return 1; fi
  grep -qF -- "$1" err
}

# within KEY LOW HIGH: a top-level figure of results.json lies in this range.
within() {
  awk -F'[:,]' -v key="  \"$1\"" -v low="$2" -v high="$3" \
    '$1 == key { found = $2 + 0 >= low && $2 + 0 <= high } END { exit !found }' results.json
}

# near ROW COLUMN VALUE TOLERANCE: checks one cell of the CSV file "answers".
near() {
  awk -F, -v row="$1" -v column="$2" -v value="$3" -v tolerance="$4" \
    'NR == row + 1 { found = $column != "" && ($column - value)^2 <= tolerance^2 } END { exit !found }' answers
}
