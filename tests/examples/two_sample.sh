#!/usr/bin/env bash
source "$(dirname "$0")/script.bash"

# H = 0.4 against H = 0.5, with 100 lead-lag paths of 128 steps each.
rejected=0
for seed in {1..10}; do
  "$program" --seed "$seed" --permutations 199 --out . > report
  if within p_value 0 0.05; then ((++rejected)); fi
done
((rejected >= 9))
grep -q '<svg' two_sample.svg

walks() {  # SEED VOLATILITY START: prices of unequal lengths with gaps, and volumes
  awk -v seed="$1" -v volatility="$2" -v start="$3" '
  function noise() { seed = seed * 16807 % 2147483647; return seed / 2147483647 - 0.5 }
  BEGIN {
    print "Run,Day,price,volume"
    for (i = 0; i < 30; i++)
      for (t = 1; t <= 20 + i % 5; t++) {
        price = (t == 1 ? start : price) + volatility * noise()
        print "r" i "," sprintf("2024-01-%02d", t) "," (t == 2 + i % 7 ? "" : price) "," 1e6 * (1 + noise())
      }
  }'
}
compare() { "$program" a.csv b.csv --id run --time day --out . "$@" > report; }

walks 12345 1 100 > a.csv
walks 987654 1 100 | awk -F, -v OFS=';' '{ print $4, $3, $2, $1 }' > b.csv
compare
grep 'no difference shows' report
walks 987654 1 100 | sed 's/2024-01-//' > b.csv  # step numbers against dates
compare
grep 'no difference shows' report
refuses 'dates in both files' a.csv b.csv --id run --time day --with-times
walks 987654 1 100 | sed 's/2024-01-\(..\)/20\1-01-01/' > b.csv  # years against days
compare --with-times
grep 'the laws differ' report
walks 987654 2 100 > b.csv
for kernel in linear gaussian matern; do
  compare --kernel $kernel
  grep 'the laws differ' report
done
walks 987654 1 103 > b.csv
compare
within p_value 0 0.01
compare --from-start
within p_value 0.05 1

# Two paths of two points, as bytes.
printf '\x93NUMPY\x01\x00\x3c\x00%-59s\n\x01\x02\x03\x05' "{'descr':'|u1','fortran_order':False,'shape':(2,2)}" > a.npy
"$program" a.npy a.npy --out . > report
within p_value 0.3 1

refuses 'expected the 1 channels of a.npy, got 2' a.npy b.csv --id run --time day
refuses 'time' a.csv b.csv
refuses 'two files' a.csv
refuses 'linear, gaussian or matern' --kernel cubic
