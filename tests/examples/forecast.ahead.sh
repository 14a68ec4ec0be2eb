#!/usr/bin/env bash
# The forecast tool's next steps, quantiles, sample paths, covariates and backtests.
sales=$(realpath "$(dirname "$0")/../../examples/data/sales.csv")
source "$(dirname "$0")/script.bash"

# The README's two commands.
"$program" fit "$sales" --time month -o model >out 2>err
grep -q 'a step is 1 month; a season of 1 year' out
"$program" predict model "$sales" --next 12 --plot fan.svg >answers
[[ $(cut -d, -f1 answers | sed -n '1,2p;$p' | xargs) == 'month 2027-01-01 2027-12-01' ]]
grep -q '95% intervals' fan.svg
refuses 'not an SVG plot' predict model "$sales" --next 1 --plot model
refuses 'either --at' predict model "$sales"
refuses 'limit' predict model "$sales" --next 100000000

"$program" predict model "$sales" --next 12 --quantiles 0.01,.5,0.990 >answers
[[ $(head -1 answers) == month,sales,sales_sd,sales_q0.01,sales_q.5,sales_q0.990 ]]
awk -F, 'NR > 1 && !($4 < $5 && $5 < $6 && $4 < $2 - $3 && $6 > $2 + $3) { exit 1 }' answers
refuses 'between 0 and 1' predict model "$sales" --next 1 --quantiles 99

draw() { "$program" predict model "$sales" --next 3 --samples 4 "$@"; }
draw >paths
[[ $(cut -d, -f1,2 paths | sed -n '1,2p;$p' | xargs) == 'month,sample 2027-01-01,1 2027-03-01,4' ]]
[[ $(draw --threads 1) == "$(<paths)" && $(draw --seed 2) != "$(<paths)" ]]

"$program" fit "$sales" --time month --period none -o plain >out 2>err
if grep -q 'a season' out; then false; fi
"$program" fit "$sales" --time month --period 12 -o steps >out 2>err
grep -q 'a season of 1 year' out
refuses 'shorter than two' fit "$sales" --time month --period 1d -o plain

# Changing the rows after the last origin changes the readings, but no forecast.
"$program" backtest "$sales" --time month --horizon 6 --origins 3 -o first >out 2>err
grep -q 'pinball' out
[[ $(wc -l <first) == 19 ]]
{ head -n -6 "$sales"; tail -6 "$sales" | sed 's/,.*/,5/'; } >changed.csv
"$program" backtest changed.csv --time month --horizon 6 --origins 3 -o second >out 2>err
[[ $(cut -d, -f1-5,7- first) == "$(cut -d, -f1-5,7- second)" && $(<first) != "$(<second)" ]]

# On business days, sales fall by 20 for each unit of the price. "visits" is only read.
for day in $(seq 0 137); do date -u -d "2024-01-01 + $day days" +'%F %u'; done |
  awk 'BEGIN { print "date,sales,price,visits" } $2 < 6 { n++; price = 2 + sin(n * n)
    print $1 "," 100 - 20 * price + sin(n * n * n) / 2 "," price "," 5 + sin(n) }' >shop.csv
"$program" fit shop.csv --time date --known price --inputs 4 -o shop >out 2>err
"$program" predict shop shop.csv --at <(printf 'date,Price\n2024-06-14,1\n2024-06-17,3\n') >answers 2>err
[[ $(head -1 answers) == date,sales,sales_sd && ! -s err ]]
near 1 2 80 1
near 2 2 40 1
"$program" predict shop <(cat shop.csv; echo 2024-05-20,,3,) --next 2 >answers 2>err
[[ $(cut -d, -f1 answers | xargs) == 'date 2024-05-20 2024-05-21' ]]
near 1 2 40 1
grep -q '1 queries have no value of "price"' err
refuses 'no channel is left' fit shop.csv --time date --columns price --known price -o shop

# Animals on the rich diet gain 3 a day, and the others 1.
awk 'BEGIN { print "id,day,weight,diet,age"; for (id = 1; id <= 60; ++id) for (t = 0; t < 6; ++t)
  print id "," t "," 20 + sin(id) + t * (id % 2 ? 3 : 1) + sin(id * t) / 10 "," (id % 2 ? "rich" : "plain") "," id % 7 }' >animals.csv
"$program" fit animals.csv --time day --id id --static diet,age -o animals >out 2>err
printf 'id,day,weight,diet,age\na,0,20,Rich,3\nb,0,20,plain,\nc,0,20,vegan,3\n' >new.csv
"$program" predict animals new.csv --at <(printf 'id,day\na,4\nb,4\nc,4\n') >answers 2>err
near 1 3 32 1.5
near 2 3 24 1.5
near 3 3 28 8
grep -q 'never saw "vegan"' err
"$program" info animals | grep 'diet is rich' >out
