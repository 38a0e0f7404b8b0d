#!/usr/bin/env bash
# What the scripts share: the choice of a back end, and the build.

unset CDPATH
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"
command -v nvcc >/dev/null || PATH=$PATH:/usr/local/cuda/bin

can_run_cuda() { command -v nvcc >/dev/null && nvidia-smi -L 2>/dev/null | grep -q GPU; }

# Sets `backend`, and `arguments` to the other arguments.
parse_backend() {
  arguments=()
  backend=openmp
  if can_run_cuda; then backend=cuda; fi
  while (($# > 0)); do
    case $1 in
      --backend) backend=${2:-} && shift $(($# > 1)) ;;
      -h | --help) sed -n '2s/^# //p' "$0" && exit ;;
      --backend=*) backend=${1#*=} ;;
      *) arguments+=("$1") ;;
    esac
    shift
  done
  if [[ ! $backend =~ ^(serial|openmp|cuda|sanitize)$ ]]; then
    echo "--backend takes serial, openmp, cuda or sanitize, not '$backend'" >&2
    exit 2
  fi
}

# Prints the internal variable $1 of the build folder $2.
cached() { sed -n "s/^$1:INTERNAL=//p" "$2/CMakeCache.txt"; }

# Builds the target $2 of the preset $1. Standard output stays free for the program's own.
build() {
  local source=$root
  if [[ $1 == cuda && $root == *[[:space:]]* ]]; then
    # Kokkos's compiler wrappers split a path at its spaces, so the build goes through a link.
    source=${XDG_CACHE_HOME:-$HOME/.cache}/trowel/$(cksum <<<"$root" | tr ' ' -)
    mkdir -p "${source%/*}" && ln -sfn "$root" "$source"
    # A configuration that failed without the link has cached paths with the space.
    [[ -e $source/build/$1/build.ninja ]] || rm -f "$source/build/$1/CMakeCache.txt"
  fi
  local folder=$source/build/$1
  if [[ -e $folder/CMakeCache.txt && ! $(cached CMAKE_CACHEFILE_DIR "$folder") -ef $folder ]]; then
    echo "build/$1 was copied or moved here, so it is configured afresh, with the default options." >&2
    rm -f "$folder"/{CMakeCache.txt,build.ninja}
  fi
  if [[ ! -e $folder/build.ninja || $(cached TROWEL_LACKS_DEPENDENCY "$folder") != OFF ]]; then
    cmake -S "$source" --preset "$1" --log-level=NOTICE >&2
  fi
  cmake --build "$folder" --target "$2" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}

# Keeps each OpenMP thread near its memory, unless the user has chosen otherwise.
bind_threads() { export OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-threads}; }
