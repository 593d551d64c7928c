#!/bin/sh
# Install the kenlm module on Python 3.13 or later, where `pip install kenlm` fails to compile.
# Its source package holds C++ that an old Cython generated, so this generates that file again.
#
# Settings: PYTHON (the one to install into, which must have pip).
set -eu

python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m pip download --quiet --no-deps --no-binary kenlm --dest "$work" kenlm==0.3.0
"$python" -m pip install --quiet --target "$work/cython" "cython>=3.1"
mkdir "$work/source"
tar -xzf "$work"/kenlm-*.tar.gz -C "$work/source" --strip-components 1
PYTHONPATH="$work/cython" "$python" -m cython --cplus -2 --force "$work/source/python/kenlm.pyx"
"$python" -m pip install --quiet "$work/source"
"$python" -c "import kenlm"
echo "Installed kenlm."
