#!/usr/bin/env bash
# Slow and fast waves, with gaps and unequal lengths. The two files list their classes in other orders.
source "$(dirname "$0")/script.bash"

waves() {  # CHANNELS FIRST CLASSES
  awk -v channels="$1" -v first="$2" -v classes="$3" 'BEGIN {
    print "@classLabel true " classes "\n@data"
    for (i = first; i < first + 20; i++) {
      for (c = 0; c < channels; c++) {
        for (t = 0; t < 20 + i % 3; t++)
          printf "%s%s", t ? "," : "", t == 1 + i % 17 ? "?" : 1000 + sin(i + c + t * (i % 2 ? 0.9 : 0.3))
        printf ":"
      }
      print i % 2 ? "fast" : "slow"
    }
  }'
}

for channels in 1 40; do
  waves $channels 0 "slow fast" > train.ts
  waves $channels 100 "fast slow" > test.ts
  "$program" train.ts test.ts --out . > report
  grep 'Test accuracy: 100.0%' report
done

# A file without labels gets them.
sed 's/^@classLabel.*/@classLabel false/; s/:[a-z]*$//' test.ts > unlabelled.ts
"$program" train.ts unlabelled.ts --out . > report
[[ $(tail -n +2 labels.csv | cut -d, -f2) == "$(grep -o '[a-z]*$' test.ts | tail -20)" ]]
refuses 'needs labels' unlabelled.ts

# Under heavy noise, only the plain values show a sine in half of the channels.
noisy() {  # SEED
  awk -v seed="$1" 'function noise() { seed = seed * 16807 % 2147483647; return 3.46 * (seed / 2147483647 - 0.5) }
  BEGIN {
    print "@classLabel true 0 1 2\n@data"
    for (i = 0; i < 90; i++) {
      for (c = 0; c < 6; c++) {
        for (t = 0; t < 60; t++) printf "%s%s", t ? "," : "", noise() + (c < 3) * 0.7 * sin((1 + i % 3) * t / 9.5)
        printf ":"
      }
      print i % 3
    }
  }'
}
noisy 12345 > noisy_train.ts
noisy 987654 > noisy_test.ts
"$program" noisy_train.ts noisy_test.ts --out . > report
grep 'Chosen on the training file: values' report
within accuracy 0.97 1

waves 2 0 "slow fast" > test.ts
refuses 'expected the 40 channels' train.ts test.ts
