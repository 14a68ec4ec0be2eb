#!/usr/bin/env bash
# The protocol on made-up stays, whose heart rate falls by 20 over the two days.
source "$(dirname "$0")/script.bash"

# stays SHIFT: writes the records, with SHIFT added to the second day of fold 0.
stays() {
  mkdir -p set-a
  awk -v shift="$1" 'BEGIN {
    for (record = 1000; record < 1300; ++record) {
      file = "set-a/" record ".txt"
      printf "Time,Parameter,Value\n00:00,RecordID,%d\n00:00,Age,60\n00:00,Height,-1\n", record >file
      for (hour = 2; hour < 48; hour += 3) {
        rate = 90 + 10 * sin(record) - hour * 20 / 48
        printf "%02d:00,HR,%.2f\n", hour, rate + (record % 5 == 0 && hour > 24 ? shift : 0) >file
      }
      close(file)
    }
  }'
}

# The last value would score (0.417 / 100)^2 * mean(3^2, 6^2 ... 24^2) / 41 channels = 1.0e-4.
stays 0
"$program" . --members 2 --epochs 20 --out . 2>err
within test_mse 1e-12 1e-5
[[ $(wc -l <predictions.csv) == $((1 + 60 * 8)) ]]

# What is scored has no influence on the forecasts.
stays 30
"$program" . --members 2 --epochs 20 --out shifted 2>err
cmp predictions.csv shifted/predictions.csv
refuses 'no records under set-a/' shifted
