#!/bin/sh
# Install speechner, kenlm, lmplz and espeak-ng in a new virtual environment. For root, on Debian 12.
#
# Settings: PYTHON (3.11), and TORCH_INDEX for the CPU builds of PyTorch and torchaudio (empty to use pip's own sources).
set -eu

if [ $# -ne 2 ] || { [ "$2" != cuda ] && [ "$2" != cpu ]; }; then
    echo "usage: $0 PREFIX cuda|cpu" >&2
    exit 2
fi
prefix=$1
source=$(cd "$(dirname "$0")/.." && pwd)

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    espeak-ng g++ make cmake zlib1g-dev \
    libboost-program-options-dev libboost-system-dev libboost-thread-dev libboost-test-dev

"${PYTHON:-python3}" -m venv "$prefix"
install_pinned() {
    "$prefix/bin/pip" install --quiet --no-cache-dir --constraint "$source/docker/constraints.txt" "$@"
}
if [ "$2" = cpu ]; then
    index=${TORCH_INDEX-https://download.pytorch.org/whl/cpu}
    install_pinned --no-deps ${index:+--index-url "$index"} torch torchaudio
    install_pinned "${source}[speakers]"
else
    install_pinned "${source}[cuda,speakers]"
fi
# pyctcdecode pins NumPy below 2 yet runs on 2, so it comes without its pins.
install_pinned kenlm pygtrie
install_pinned --no-deps pyctcdecode
PYTHON="$prefix/bin/python" "$source/lm/build_lmplz.sh" "$prefix"

"$prefix/bin/speechner" --version
