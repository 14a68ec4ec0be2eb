#!/usr/bin/env bash
# What the forecast tool reads and where it writes. The library's own tests check the values read.
exports=$(realpath "$(dirname "$0")/../io/exports")
source "$(dirname "$0")/script.bash"
cp "$exports"/*.csv .

# fit FILE ARGS...: a quick model of FILE, named "model".
fit() { "$program" fit "$@" --epochs 1 -o model >out 2>err; }
# answer FILE QUERIES ARGS...: that model's answers to the queries, given as for printf.
answer() { printf "$2" | "$program" predict model "$1" --at - "${@:3}" 2>err; }

# A query without a zone is in the data's, so that --before hides that day's own value.
fit offsets.csv --time ds
local=$(answer offsets.csv 'ds\n2024-02-09\n' --before | tail -1 | cut -d, -f2-)
[[ $local == "$(answer <(head -n -1 offsets.csv) 'ds\n2024-02-08T15:00Z\n' | tail -1 | cut -d, -f2-)" ]]
[[ $local == [0-9]* && $local != 92.95,* ]]
sed '2s/+09/+10/' offsets.csv >two-zones.csv
refuses 'has no zone' predict model two-zones.csv --at <(printf 'ds\n2024-02-09\n')

# Joined columns, columns by number, and standard input.
fit date-and-time.csv --time ds,Time
[[ $(answer date-and-time.csv 'Time,ds\n23:00,2022-01-05\n' | xargs) == 'ds,Time,y,y_sd'*' 2022-01-05,23:00,23.18,'* ]]
refuses '"ds,Time"' fit date-and-time.csv --time ds --columns y -o model
fit - --time 1 <no-header.csv
[[ $(answer no-header.csv '2022-03-15\n' | xargs) == '1,2,2_sd'*' 2022-03-15,23.18,'* ]]
refuses 'not both' predict model - --at - </dev/null
fit footer.csv --time 1
grep -q 'note: footer.csv: passed over 1 row.*line 75' err
[[ $("$program" predict model footer.csv --at footer.csv 2>err | wc -l) == 73 ]]
refuses 'line 3' predict model footer.csv --at <(printf 'ds\n2022-03-15\n2022-13-16\n')

refuses 'windows-1252.csv, line 1: the text is not UTF-8' fit windows-1252.csv --time ds -o model
refuses 'with --encoding' fit utf-16.csv --time ds -o model
fit utf-16.csv --time ds --encoding UTF-16
[[ $(answer utf-16.csv 'ds\n2022-03-15\n' --encoding UTF-16 | tail -1) == 2022-03-15,23.18,* ]]
refuses 'with --at-encoding' predict model footer.csv --at utf-16.csv
"$program" predict model footer.csv --at utf-16.csv --at-encoding UTF-16 >out 2>err

# The model remembers a stated format, so that such stamps are never taken for epoch times.
sed 's/^20//' compact-minutes.csv >short-years.csv
fit short-years.csv --time ds --date-format %y%m%d%H%M
[[ $(answer short-years.csv 'ds\n2022-01-11 07:00\n' | tail -1) == *:00,9.66,* ]]
[[ $(answer compact-hours.csv 'ds\n2022011107\n' | tail -1) == 2022011107,9.66,* ]]

# A seed is in base 10.
fit footer.csv --time ds --seed 010
cp model padded
fit footer.csv --time ds --seed 10
cmp model padded
refuses 'whole number' fit footer.csv --time ds --seed -1 -o model

# An output replaces only a file of its own kind.
refuses 'not a model' fit footer.csv --time ds -o units-row.csv
refuses 'not an SVG plot' fit footer.csv --time ds -o other --plot model
cmp units-row.csv "$exports/units-row.csv"
cmp model padded
echo kept >log
if "$program" fit footer.csv --time ds -o other --plot /dev/stdout >>log 2>err; then false; fi
grep -q 'open stream' err
[[ $(<log) == kept && ! -e other ]]

# Standard output and error are a pipe whose reader has gone.
exec {pipe}> >(:)
wait $!
"$program" fit footer.csv --time ds --epochs 1 -o piped >&$pipe 2>&1 || true
"$program" info piped >out
grep -q '<svg' piped.svg

# Models of 0.1.0: one that took hourly stamps for epoch seconds, one with months as plain numbers,
# and one that was fitted on the same hours in ISO 8601.
old=$exports/../data
refuses 'refit' predict "$old/version1_stamps_misread.safetensors" compact-hours.csv --at compact-hours.csv
cp "$old/version1_stamps_iso.safetensors" model
[[ $(answer compact-hours.csv 'ds\n2022011107\n' | tail -1) == 2022011107,9.66,* ]]
cp "$old/version1_stamps_plain.safetensors" model
[[ $(answer compact-months.csv 'ds\n202313\n' | tail -1) == 202313,[0-9]* ]]
fit compact-hours.csv --time ds
[[ $(answer compact-hours.csv 'ds\n2022-01-11 07:00\n' | tail -1) == *:00,9.66,* ]]
