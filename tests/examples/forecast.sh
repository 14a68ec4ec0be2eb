#!/usr/bin/env bash
# Runs the forecast tool as a user does, on small files that it writes itself.
source "$(dirname "$0")/script.bash"

# near ROW COLUMN VALUE TOLERANCE: checks one cell of the answers.
near() {
  awk -F, -v row="$1" -v column="$2" -v value="$3" -v tolerance="$4" \
    'NR == row + 1 { found = $column != "" && ($column - value)^2 <= tolerance^2 } END { exit !found }' answers
}

# "decay" halves its distance to 1000 in each unit of time. The other channels are hard cases:
# one is constant, one is never observed, and one has a wild value. Series 0 is empty.
awk 'BEGIN {
  print "id,t,decay,flat,never,pH"
  print "0,0,,,,"
  for (id = 1; id <= 200; ++id) for (t = 0; t < 8; ++t)
    print id "," t "," 1000 + 100 * sin(id) / 2^t ",5,," (id % 90 == 7 && t == 3 ? 735 : 7.4 + sin(id * t * t) / 20)
}' >data.csv
fit=(fit data.csv --time t --id id -o model)
"$program" "${fit[@]}" --epochs 30 >out 2>err
grep -Eq '^\| decay .* (9[0-9]|100)% better' out
grep -Eq '^\| flat .* tie' out
grep -q '<svg' model.svg

# Answers come in the queries' order and the user's units; unanswerable ones stay empty.
printf 'ID;T;pH;never;flat;decay\n"a,b";0;7,4;;5;1080\n"a,b";1;735;;5;1040\n' >history.csv
printf 't,id\n2,"a,b"\n-1,"a,b"\n1,"a,b"\n99,"a,b"\n1,stranger\n' >queries.csv
"$program" predict model history.csv --at queries.csv 2>err | sed 's/"a,b"/a/' >answers
[[ $(head -1 answers) == id,t,decay,decay_sd,flat,flat_sd,never,never_sd,pH,pH_sd ]]
near 1 3 1020 6
near 1 5 5 0
near 3 3 1040 1
[[ $(sed -n '3p;5p;6p' answers | xargs) == 'a,-1,,,,,,,, a,99,,,,,,,, stranger,1,,,,,,,,' ]]
[[ $(sed -n 2p answers | cut -d, -f7,8) == , ]]
[[ $(wc -l <err) == 1 ]]
grep -q '3 of 5 queries.*has no id "stranger"' err

# With --before, the observation at the query's time has no influence.
before() { "$program" predict model "$1" --at queries.csv --before 2>err | sed -n 4p; }
sed 's/1040/0/' history.csv >changed.csv
[[ $(before history.csv) == "$(before changed.csv)" ]]

"$program" info model | grep -F 'sigrep::io::load<sigrep::Forecaster<4>>("model")' >out
"$program" fit --help | grep -e --long >out

# Long form, in any order of rows, gives the model of the wide form.
"$program" fit data.csv --time t --id id --columns decay,pH --epochs 1 -o wide >wide.out 2>err
{ echo value,name,t,id; awk -F, 'NR > 2 { print $3 ",decay," $2 "," $1; print $6 ",pH," $2 "," $1 }' data.csv | sort; } >long.csv
"$program" fit long.csv --time t --id id --long name,value --epochs 1 -o long >long.out 2>err
cmp wide.out long.out
"$program" predict long <(sed s/pH/acidity/ long.csv) --at queries.csv >out 2>err
grep -q 'no reading of "pH"' err

# One long series: a year of daily rows.
awk 'BEGIN { print "Date,x"; for (m = 1; m <= 12; ++m) for (d = 1; d <= 28; ++d) print d "/" m "/2024," 50 + (++n % 2) }' >year.csv
"$program" fit year.csv --time date --epochs 20 -o year >out 2>err
printf 'Date\n2024-12-29\n' >tomorrow.csv
"$program" predict year year.csv --at tomorrow.csv >answers 2>err
near 1 2 51 0.3
# The data's dates are day first, so this is the 4th of February.
"$program" predict year year.csv --at <(printf 'Date\n4/2/2024\n') >answers 2>err
near 1 2 50 0

# Errors name their place, and leave the model as it was.
cp model kept
refuses 'absent.csv: cannot open' fit absent.csv --time t -o model
refuses 'no column is named "price"' "${fit[@]}" --columns price
refuses 'no reading is named "price"' fit long.csv --time t --id id --long name,value --columns price -o model
sed '5s/,5,/,five,/' data.csv >text.csv
refuses 'text.csv, line 5, column "flat"' fit text.csv --time t --id id -o model
refuses 'too little' fit history.csv --time t --id id -o model
refuses 'overwrite the data' fit data.csv --time t -o data.csv
refuses 'folder is missing' fit data.csv --time t -o no/model
{ seq -s, -f c%g 50; seq -s, 50; } >many.csv
refuses 'compiled for up to 48' fit many.csv --time c1 -o model
refuses 'expected a date' predict year year.csv --at <(printf 'Date\n3\n')
refuses 'with --date-format' predict year <(head -3 year.csv) --at tomorrow.csv
head -c 5000 model >short
refuses 'truncated' info short
refuses 'not a safetensors file' info data.csv
cmp model kept

# Ctrl-C ends training and keeps the best model so far.
"$program" fit data.csv --time t --id id --epochs 1000000 -o stopped >out 2>progress &
until grep -qs Ctrl-C progress || ! kill -0 $!; do sleep 0.05; done
kill -INT $!
wait $!
"$program" info stopped | grep 'stopped by Ctrl-C' >out
