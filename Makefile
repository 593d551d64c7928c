PYTHON ?= python3
CXX ?= c++
# The release that the tests run on. Any from 2.11 on will do: `make test TORCH=torch`.
TORCH ?= torch==2.13.0
AUDIO ?= examples/demo.ogg
BIN := .venv/bin

.PHONY: test lint demo install

# The tests' models are too small to gain from threads, so files run side by side.
test: .venv/full
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: .venv/base
	$(BIN)/speechner decode "$(AUDIO)"

install: .venv/full

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TORCH)" --editable .
	@touch $@

# pyctcdecode pins NumPy below 2 yet runs on 2, so it comes without its pins.
.venv/full: pyproject.toml
	@command -v $(firstword $(CXX)) >/dev/null || { echo "kenlm needs a C++ compiler, and $(CXX) was not found: install g++ or clang." >&2; exit 1; }
	@$(MAKE) --no-print-directory .venv/base
	$(BIN)/pip install --quiet --editable ".[dev]" kenlm pygtrie
	$(BIN)/pip install --quiet --no-deps pyctcdecode
	@touch $@
