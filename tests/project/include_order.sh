#!/usr/bin/env bash
# Holds each folder of the library to the folders that it may include; see docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/../../include/sigrep"

declare -A direct=(
  [core]="" [algebra]="core" [data]="core" [learn]="core" [process]="data"
  [signature]="algebra data" [reservoir]="signature learn" [njode]="signature learn"
  [kernel]="signature learn"
  [baseline]="data learn" [forecaster]="njode baseline" [io]="data learn" [mpi]="forecaster"
  [display]="io baseline" [tabular]="display forecaster"
)

reachable() {
  echo "$1"
  for below in ${direct[$1]}; do reachable "$below"; done
}

status=0
for folder in */; do
  folder=${folder%/}
  allowed=$(reachable "$folder" | sort -u | paste -sd '|')
  files=("$folder"/*)
  [[ $folder == njode ]] || files+=("$folder.hpp") # njode.hpp also brings the forecaster
  if grep -HE '#include [<"]sigrep/' "${files[@]}" | grep -vE "<sigrep/($allowed)[/.]"; then
    echo "$folder may include only: $allowed" >&2
    status=1
  fi
  for header in "$folder"/*; do
    grep -rqF "<sigrep/$header>" . || { echo "nothing includes $header" >&2 && status=1; }
  done
done
exit $status
