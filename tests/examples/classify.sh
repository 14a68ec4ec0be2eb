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

waves 2 0 "slow fast" > test.ts
refuses 'expected the 40 channels' train.ts test.ts
