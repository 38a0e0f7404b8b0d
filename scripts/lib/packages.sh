#!/usr/bin/env bash
# Installs what is missing from Debian's or Ubuntu's packages.

# Each entry is a package, and the program, header or path that shows that it is there already.
build_packages=(
  g++:c++ cmake:cmake make:make ninja-build:ninja python3:python3
  libfmt-dev:fmt/format.h libcli11-dev:CLI/CLI.hpp nlohmann-json3-dev:nlohmann/json.hpp
  libgtest-dev:gtest/gtest.h libbenchmark-dev:benchmark/benchmark.h
)
# Without these the build leaves out qr and MPI.
optional_packages=(
  libopenblas-dev:openblas_config.h libsuitesparse-dev:suitesparse/colamd.h libmetis-dev:metis.h
  libopenmpi-dev:mpi.h
)

is_present() {
  if [[ $1 == mpi.h ]]; then
    # Open MPI's runtime package has the wrapper too. Its other errors do not concern CMake.
    command -v mpicxx >/dev/null &&
      [[ $(LC_ALL=C mpicxx -E -x c++ -include mpi.h /dev/null 2>&1 >/dev/null) != *error*mpi.h* ]]
  elif [[ $1 =~ \.(h|hpp)$ ]]; then
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | c++ -E -x c++ - >/dev/null 2>&1
  elif [[ $1 == /* ]]; then
    [[ -e $1 ]]
  else
    command -v "$1" >/dev/null
  fi
}

install_entries() {
  local entry missing=() as_root=()
  for entry in "$@"; do
    is_present "${entry#*:}" || missing+=("${entry%%:*}")
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "Please install what Debian calls: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  # One unreachable third-party repository fails the update; only the installation has to succeed.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >&2
}

# Installs the build's packages, and the entries given.
# shellcheck disable=SC2120
install_packages() {
  install_entries "${build_packages[@]}" "$@"
  install_entries "${optional_packages[@]}" || [[ -z ${CI:-} ]]
}
