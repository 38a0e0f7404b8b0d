#!/usr/bin/env bash
# Unpacks Kokkos, Kokkos Kernels and Sacado from the distribution's source package of Trilinos into the
# folder $1. Needs no root, and leaves apt's own state alone.
set -euo pipefail
shopt -s nullglob

destination=$1
work=$(mktemp -d "$destination/fetch.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p sources lists/partial cache/archives/partial

count=0
for file in /etc/apt/sources.lis[t] /etc/apt/sources.list.d/*.{list,sources}; do
  count=$((count + 1))
  sed -E -e '/^\s*deb-src\s/d' -e 's/^\s*deb\s/deb-src /' -e 's/^Types:.*/Types: deb-src/' "$file" \
    >"sources/$count-${file##*/}"
done
apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")

# A third party's repository may offer no sources; only the download has to succeed.
"${apt[@]}" update || true
"${apt[@]}" source --download-only trilinos

# Kokkos comes last: its folder marks the whole as complete.
for package in sacado kokkos-kernels kokkos; do patterns+=("*/packages/$package"); done
tar -xf trilinos_*.orig.tar.* --no-same-owner --strip-components=2 --wildcards --no-wildcards-match-slash \
  "${patterns[@]}"
for package in sacado kokkos-kernels kokkos; do
  rm -rf "${destination:?}/$package"
  mv "$package" "$destination/"
done
