#!/usr/bin/env bash
# Runs the forecast tool as a user does, on small files that it writes itself.
stored=$(realpath "$(dirname "$0")/../io/data")
source "$(dirname "$0")/script.bash"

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
grep -Eq '^decay: the model has (9[0-9]|100)% less error than the last value' out
grep -q '^never: never observed' out
grep -q 'The network corrects the baseline' out
grep -q '<svg' model.svg

# Answers come in the queries' order and the user's units; unanswerable ones stay empty.
printf 'ID;T;pH;never;flat;decay\n"a,b";0;7,4;;5;1080\n"a,b";1;735;;5;1040\n' >history.csv
printf 't,id\n2,"a,b"\n-1,"a,b"\n1,"a,b"\n99,"a,b"\n1,stranger\n' >queries.csv
"$program" predict model history.csv --at queries.csv 2>err | sed 's/"a,b"/a/' >answers
[[ $(head -1 answers) == id,t,decay,decay_sd,flat,flat_sd,never,never_sd,pH,pH_sd ]]
near 1 3 1020 6
near 1 5 5 0
near 3 3 1040 1
near 4 5 5 0
[[ $(sed -n '3p;6p' answers | xargs) == 'a,-1,,,,,,,, stranger,1,,,,,,,,' ]]
[[ $(sed -n 2p answers | cut -d, -f7,8) == , ]]
[[ $(wc -l <err) == 1 ]]
grep -q '2 of 5 queries.*has no id "stranger"' err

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

# Many channels, and values whose squares are beyond a double.
awk 'BEGIN { for (t = -1; t < 12; ++t) { printf "%s", t < 0 ? "t" : t
  for (c = 1; c <= 100; ++c) printf ",%s", t < 0 ? "c" c : (c + sin(c * t * t) / 10) "e200"; print "" } }' >wide.csv
"$program" fit wide.csv --time t --epochs 1 -o hundred >out 2>err
if grep -qi nan out; then false; fi
"$program" predict hundred wide.csv --next 1 | sed 's/e+201//g' >answers
near 1 100 5 0.05

# A model of format version 1 gives the forecast that it gave, and none beyond its horizon.
printf 't,level,walk\n0,100,0\n1,110,2\n2,101,1\n' >old.csv
"$program" predict "$stored/version1_feed.safetensors" old.csv --at <(printf 't\n3\n9999\n') >answers 2>err
near 1 2 110.6708 0.001
[[ $(tail -1 answers) == 9999,,,, ]]

# Errors name their place, and leave the model as it was.
cp model kept
refuses 'absent.csv: cannot open' fit absent.csv --time t -o model
refuses 'no column is named "price"' "${fit[@]}" --columns price
refuses 'no reading is named "price"' fit long.csv --time t --id id --long name,value --columns price -o model
sed '5s/,5,/,five,/' data.csv >text.csv
refuses 'text.csv, line 5, column "flat"' fit text.csv --time t --id id -o model
refuses 'too little' fit <(head -2 history.csv) --time t --id id -o model
refuses 'overwrite the data' fit data.csv --time t -o data.csv
refuses 'folder is missing' fit data.csv --time t -o no/model
{ seq -s, -f c%g 2002; seq -s, 2002; echo not,a,row; } >many.csv
refuses 'limit of 2000' fit many.csv --time c1 -o model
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
