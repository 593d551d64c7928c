PYTHON ?= python3
CXX ?= c++
# The releases that the tests run on. Any from 2.11 on will do: `make test TORCH=torch`.
TORCH ?= torch==2.14.1
TORCHAUDIO ?= torchaudio==2.11.1
AUDIO ?= examples/demo.ogg
BIN := .venv/bin

.PHONY: test lint demo install lmplz kaldi

# The tests' models are too small to gain from threads, so files run side by side.
test: .venv/full
	PATH="$(CURDIR)/$(BIN):$$PATH" OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: .venv/base
	$(BIN)/speechner decode "$(AUDIO)"

install: .venv/full

# Optional, as it needs cmake and Boost. The tests that compare with KenLM's programs skip without it.
lmplz: $(BIN)/lmplz

$(BIN)/lmplz: | .venv/base
	PYTHON=$(BIN)/python lm/build_lmplz.sh .venv

# Optional, as it needs micromamba. speechner looks for Kaldi in this folder of its environment.
kaldi: .venv/kaldi/bin/nnet3-chain-train

.venv/kaldi/bin/nnet3-chain-train: | .venv/base
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/kaldi" --channel conda-forge "kaldi=5.5.1172=cpu*"

.venv/base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { echo "speechner needs Python 3.11 or later: name one, as in make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TORCH)" "$(TORCHAUDIO)" --editable .
	@touch $@

# pyctcdecode pins NumPy below 2 yet runs on 2, so it comes without its pins.
.venv/full: pyproject.toml
	@command -v $(firstword $(CXX)) >/dev/null || { echo "kenlm needs a C++ compiler, and $(CXX) was not found: install g++ or clang." >&2; exit 1; }
	@$(PYTHON) -c 'import os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' || { echo "kenlm needs the headers of $(PYTHON), which were not found: install python3-dev." >&2; exit 1; }
	@$(MAKE) --no-print-directory .venv/base
	$(BIN)/pip install --quiet --editable ".[dev,speakers]" pygtrie "kenlm>=0.3; python_version < '3.13'"
	$(BIN)/python -c "import kenlm" 2>/dev/null || PYTHON=$(BIN)/python lm/install_kenlm.sh
	$(BIN)/pip install --quiet --no-deps pyctcdecode
	@touch $@
