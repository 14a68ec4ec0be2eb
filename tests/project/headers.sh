#!/usr/bin/env bash
# headers.sh COMPILER [FLAGS]: every header compiles alone, and all of them link from two units.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$root/include"

compile=("$@" -std=c++20 -Wall -Wextra -Wpedantic -Werror -I .)
find sigrep -name '*.hpp' | sort >"$work/headers"
xargs -a "$work/headers" -P "$(getconf _NPROCESSORS_ONLN)" -I {} \
  "${compile[@]}" -fsyntax-only -include {} -x c++ /dev/null

sed 's/.*/#include <&>/' "$work/headers" >"$work/all.cpp"
echo 'int main() {}' >"$work/main.cpp"
"${compile[@]}" -c "$work/all.cpp" -o "$work/all.o"
"$@" "$work/main.cpp" "$work/all.o" "$work/all.o" -o "$work/linked"
echo "$(wc -l <"$work/headers") headers compile alone and link from two units"
