#!/usr/bin/env bash
# The protocol on made-up books, in each of which one kind of input allows skill, and bad files.
source "$(dirname "$0")/script.bash"

run() { "$program" "$@" --out . >tables 2>err; }
quickly() { run "$@" --windows 20 --epochs 1; }

# same ARGS...: a quick run gives the figures in the file "expected".
same() { quickly "$@" && cmp expected results.json; }

# edit FILE PROGRAM: the CSV after an awk program has changed its rows.
edit() { awk -F, -v OFS=, "$2 1" "$1"; }

# Prices alone, of a mid price that swings back and forth.
awk 'BEGIN {
  printf "time"
  for (level = 1; level <= 10; ++level) printf ",ask_price_%d,bid_price_%d", level, level
  for (t = 0; t < 700; ++t) {
    printf "\n%d", t
    mid = 100 + sin(t / 4)
    for (level = 1; level <= 10; ++level) printf ",%.4f,%.4f", mid + level / 10, mid - level / 10
  }
}' >swing.csv
run swing.csv --windows 100 --epochs 6

# The last observation's error is 2 sin(10 / 8)^2 = 1.80. Both learners must be clearly below it.
within last_observation 1.6 2
awk -F' *[|] *' '
  $2 == "linear regression" || $2 == "PD-NJ-ODE" { ok += $3 < 1 && $5 ~ /\[-.*, -.*\]/ }
  $2 == "decrease" { ok += $4 < 0 && $5 < 0 }
  $2 == "increase" { ok += $4 > 0 && $5 > 0 }
  END { exit ok != 4 }' tables

# lobster CLUE: a pair of files with two levels. The mid price is a random walk in cents, whose
# direction over the next ten updates shows in the "sizes" or in the "messages". That explains
# 2 / pi of the variance.
lobster() {
  awk -v clue="$1" 'BEGIN {
    for (t = state = 1; t <= 2010; ++t) {
      state = state * 16807 % 2147483647
      mid[t] = (t > 1 ? mid[t - 1] : 1000000) + (state % 3 - 1) * 100
    }
    for (t = 1; t <= 2000; ++t) {
      way = mid[t + 10] > mid[t] ? 1 : -1
      lean = clue == "sizes" ? 50 * way : 0
      printf "%.3f,4,%d,10,%d,%d\n", 34200 + t / 8, t, mid[t], (clue == "messages" ? -way : 1) >"message.csv"
      printf "%d,%d,%d,%d,%d,300,%d,300\n", mid[t] + 100, 100 - lean, mid[t] - 100, 100 + lean,
        mid[t] + 200, mid[t] - 200 >"book.csv"
    }
  }'
}
skill() { within model_ratio "$1" "$2" && within linear_ratio "$1" "$2"; }

lobster messages
run message.csv book.csv --windows 500 --epochs 3
skill 0.1 0.6
within last_observation 4e-4 9e-4 # 10 * 2/3 square cents, in dollars
run message.csv book.csv --windows 500 --epochs 3 --no-messages
skill 0.9 1.3 # less would be a look ahead

lobster sizes
run message.csv book.csv --windows 500 --epochs 3
skill 0.1 0.6

# The same book in other forms.
quickly message.csv book.csv --no-messages
mv results.json expected
same book.csv message.csv --no-messages
edit book.csv '{ $0 = $0 ",9999999999,0,-9999999999,0" }' >padded.csv
same message.csv padded.csv --no-messages
header=time,ask_price_1,ask_size_1,bid_price_1,bid_size_1,ask_price_2,ask_size_2,bid_price_2,bid_size_2
cut -d, -f1 message.csv | paste -d, - book.csv >rows.csv
edit rows.csv '{ for (i = 2; i <= NF; i += 2) $i /= 10000 }' | tac | sed "1i $header" >snapshots.csv
same snapshots.csv
edit snapshots.csv '{ $0 = $0 (NR == 1 ? ",ask_price_3,ask_size_3,bid_price_3,bid_size_3" : ",,,,") }' >blank.csv
same blank.csv

# One level is enough, and the twelfth is read.
cut -d, -f1-4 book.csv >best.csv
quickly message.csv best.csv
edit book.csv '{ for (k = 3; k <= 12; ++k) $0 = $0 "," $1 + 100 * k "," (k < 12 ? 1 : $2) "," $3 - 100 * k "," (k < 12 ? 1 : $4)
  $2 = $4 = $6 = $8 = 1 }' >deep.csv
run message.csv deep.csv --windows 500 --epochs 3
skill 0.1 0.6

# --tune does not depend on the test part.
quickly message.csv book.csv --tune
mv results.json expected
edit book.csv 'NR > 1600 { $1 += 50; $2 *= 9; $4 *= 9 }' >changed.csv
same message.csv changed.csv --tune

# A halt in the test part, after which prices are 10 dollars higher. No window may span it.
edit message.csv 'NR == 1800 || NR == 1801 || NR == 1805 { $0 = $1 ",7,0,0," (NR == 1800 ? -1 : NR == 1805) ",-1" }' >halt.csv
edit book.csv 'NR > 1802 { for (i = 1; i < NF; i += 2) $i += 100000 }
  NR == 1 { $1 = $5 = "9999999999"; $2 = $6 = 0 }' >jump.csv
run halt.csv jump.csv --windows 400 --epochs 1
grep -q 'trading halts: 6$' err
grep -q 'an ask or a bid: 1$' err
grep -q '^1993 updates' tables
within last_observation 4e-4 9e-4

# bad_book TEXT PROGRAM, and so on: the file is refused after this edit.
bad_book() { edit book.csv "$2" >bad.csv && refuses "$1" message.csv bad.csv --out .; }
bad_messages() { edit message.csv "$2" >bad.csv && refuses "$1" bad.csv book.csv --out .; }
bad_snapshots() { edit snapshots.csv "$2" >bad.csv && refuses "$1" bad.csv --out .; }
bad_book 'bad.csv: it ends after 1999 rows' 'NR == 7 { next }'
bad_book '4 columns for each level, got 9' '{ $9 = 1 }'
bad_book 'the size is negative' 'NR == 7 { $2 = -5 }'
bad_book 'the asks must rise' 'NR == 7 { $5 = 5 }'
bad_messages 'bad.csv: it ends after 1999 rows' 'NR == 7 { next }'
bad_messages 'type from 1 to 7, got 9' 'NR == 7 { $2 = 9 }'
bad_messages 'direction 1 or -1, got 0' 'NR == 7 { $6 = 0 }'
bad_messages 'the time goes backwards' 'NR == 7 { $1 = 5 }'
bad_messages 'trading halts leave only 0 training windows' 'NR % 50 == 0 { $2 = 7; $5 = 1 }'
bad_snapshots 'bid_size_2' 'NR == 1 { $9 = "other" }'
bad_snapshots 'its price is missing' 'NR == 7 { $6 = "" }'
bad_snapshots 'at least 500 updates' 'NR > 400 { next }'
refuses 'give both' book.csv --out .
refuses 'has the 6 columns' book.csv book.csv --out .
refuses --time message.csv book.csv --time 1 --out .
