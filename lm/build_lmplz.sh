#!/bin/sh
# Build KenLM's lmplz and build_binary from its PyPI source package into PREFIX/bin.
#
# On Debian or Ubuntu, first:
#   apt-get install g++ make cmake zlib1g-dev libboost-program-options-dev \
#       libboost-system-dev libboost-thread-dev libboost-test-dev
#
# Settings: PYTHON (one that has pip), JOBS, BUILD_TYPE (None compiles quickest, unoptimised).
set -eu

if [ $# -ne 1 ]; then
    echo "usage: $0 PREFIX" >&2
    exit 2
fi
mkdir -p "$1/bin"
# The flags of a calling make would override JOBS.
unset MAKEFLAGS
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${PYTHON:-python3}" -m pip download --quiet --no-deps --no-binary kenlm --dest "$work" kenlm==0.3.0
mkdir "$work/source"
tar -xzf "$work"/kenlm-*.tar.gz -C "$work/source" --strip-components 1
cmake -S "$work/source" -B "$work/build" -DCMAKE_BUILD_TYPE="${BUILD_TYPE:-Release}"
cmake --build "$work/build" --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" --target lmplz build_binary
install "$work/build/bin/lmplz" "$work/build/bin/build_binary" "$1/bin"
echo "Built lmplz and build_binary. Put $1/bin on your PATH."
