# The set-up step that examples/run, tests/run, benchmarks/run and .ci/run share. Source it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$root/build/default
cores=$(getconf _NPROCESSORS_ONLN)

# Installs the named Debian packages that are missing. On other systems CMake fetches the libraries.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2 </dev/null

install_build_packages() {
  install_packages g++ cmake ninja-build libeigen3-dev catch2 libbenchmark-dev libcli11-dev \
    nlohmann-json3-dev libfast-float-dev libhowardhinnant-date-dev
}

# Builds the named targets in build/PRESET, with all output on standard error.
build_with() (
  install_build_packages
  cd "$root"
  [[ -f build/$1/build.ninja ]] || cmake --preset "$1"
  cmake --build "build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" --target "${@:2}"
) >&2

build() { build_with default "$@"; }

# Prints the names of the programs in a folder: each NAME.cpp and NAME/main.cpp.
programs_in() (
  cd "$root/$1"
  shopt -s nullglob
  for source in *.cpp */main.cpp; do echo "${source%%[./]*}"; done | sort
)

# Stops with the list of programs in folder $1 unless $2 is one of them.
require_program() {
  grep -qxF -- "$2" <<<"$(programs_in "$1")" && return
  echo "usage: $1/run [NAME [ARGS]], where NAME is one of:" $(programs_in "$1") >&2
  exit 2
}

# Sets $python to a new environment with the named PyPI packages, which goes when the script ends.
throwaway_python() {
  install_packages python3-venv
  python_dir=$(mktemp -d)
  trap 'rm -rf "$python_dir"' EXIT
  python3 -m venv "$python_dir"
  python=$python_dir/bin/python
  "$python" -m pip install --quiet --no-compile --disable-pip-version-check "$@" >&2
}
