#!/usr/bin/env bash
# consumers.sh WAY...: builds and runs tests/consumer outside the checkout, with Eigen alone.
# A way is install, cpack, fetch or include.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

warnings=(-Wall -Wextra -Wpedantic -Wconversion -Werror)
only_eigen=(--no-warn-unused-cli)
for package in nlohmann_json FastFloat date CLI11 Catch2 benchmark; do
  only_eigen+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done
mkdir sigrep
cp -r "$root"/{CMakeLists.txt,LICENSE,cmake,include,tests,examples,benchmarks} sigrep
cp -r "$root/tests/consumer" .

configure_library() { cmake -S sigrep -B library -DBUILD_TESTING=OFF "${only_eigen[@]}"; }

build_consumer() {
  cmake -S consumer -B "$way" -G Ninja "${only_eigen[@]}" -DBUILD_TESTING=ON \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CXX_FLAGS="${warnings[*]}" "$@"
  if grep -E -e '-march|-ffp-contract|-Wshadow' "$way/compile_commands.json" ||
    (($(grep -c '"file"' "$way/compile_commands.json") != 1)); then
    echo "$way: the consumer inherits our flags or our programs" >&2
    exit 1
  fi
  cmake --build "$way"
  "$way/consumer"
}

for way in "$@"; do
  case $way in
    install)
      configure_library
      cmake --install library --prefix installed
      build_consumer -DCMAKE_PREFIX_PATH="$work/installed"
      with_io=(-S consumer -DCMAKE_PREFIX_PATH="$work/installed" -DSIGREP_COMPONENTS=io)
      cmake "${with_io[@]}" -B with_io
      if cmake "${with_io[@]}" -B without_io "${only_eigen[@]}" 2>refusal; then exit 1; fi
      grep -q 'component io is missing' refusal
      ;;
    cpack)
      configure_library
      (cd library && cpack)
      mkdir unpacked
      tar -xf library/sigrep-*.tar.gz -C unpacked --strip-components 1
      build_consumer -DCMAKE_PREFIX_PATH="$work/unpacked" -DCMAKE_BUILD_TYPE=Release
      ;;
    fetch)
      git -C sigrep init -q -b main
      git -C sigrep add .
      git -C sigrep -c user.name=sigrep -c user.email=sigrep@localhost commit -qm "A snapshot"
      build_consumer -DSIGREP_URL="file://$work/sigrep" -DCMAKE_BUILD_TYPE=Release
      ;;
    include)
      "${CXX:-g++}" -std=c++20 -O2 -march=native -fopenmp "${warnings[@]}" -I sigrep/include \
        -isystem "${EIGEN_DIR:-/usr/include/eigen3}" consumer/main.cpp -o plain
      ./plain
      ;;
    *) echo "unknown way: $way" >&2 && exit 2 ;;
  esac
  echo "$way: passed"
done
