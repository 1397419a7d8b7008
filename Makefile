# Every target sets up what it needs in $(VENV), given only Python 3.11 or later.
# ARGS is passed on: make bench ARGS="-k draws"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# All of bench/, unless ARGS names files in it.
BENCH = $(BIN)/pytest $(if $(filter bench/%,$(ARGS)),,bench) -q --benchmark-quiet
# The oldest releases that pyproject.toml allows, as exact requirements.
FLOORS = $(shell grep -E '^(dependencies|rl) =' pyproject.toml | grep -oE '[a-z-]+>=[0-9.]+' | tr '>' '=')

.PHONY: demo wheel test test-slow test-floors lint docs bench bench-avx2 bench-smoke bench-save bench-compare bench-release

demo: $(VENV)/.has-package
	@$(BIN)/fastttr demo $(ARGS)

# A platform wheel that holds the compiled kernels, in dist/.
wheel: $(VENV)/.has-wheel
	FASTTTR_WITH_KERNELS=1 $(BIN)/hatchling build --target wheel $(ARGS)

# Two test processes would each compile the same kernels, so a whole run shares that work out first.
test: $(VENV)/.has-test
	$(if $(ARGS),,$(BIN)/fastttr warm-up)
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

test-slow: $(VENV)/.has-test
	$(BIN)/pytest -n 2 -m slow $(ARGS)

# SciPy 1.15.0 takes over 20 minutes on the largest MILP twin: ARGS="-k 'not milp'" leaves those out.
test-floors:
	$(PYTHON) -m venv $(VENV)/floors
	$(VENV)/floors/bin/pip install --quiet --disable-pip-version-check --editable ".[test]" $(FLOORS)
	$(VENV)/floors/bin/pytest -n 2 $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.has-docs
	$(BIN)/pdoc --docformat numpy --output-directory build/api fastttr fastttr.rl

bench: $(VENV)/.has-bench
	$(BENCH) $(ARGS)

bench-release: $(VENV)/.has-bench $(VENV)/.has-test
	$(BIN)/python -m bench.release $(ARGS)

bench-avx2: $(VENV)/.has-bench
	NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES= $(BENCH) -k "test_batch or test_rate" $(ARGS)

bench-smoke: $(VENV)/.has-bench
	$(BENCH) --benchmark-disable -m "not compiles" $(ARGS)

bench-save: $(VENV)/.has-bench
	$(BENCH) -m "not unguarded" --benchmark-save=baseline $(ARGS)

bench-compare: $(VENV)/.has-bench
	$(BENCH) -m "not unguarded" --benchmark-compare --benchmark-compare-fail=median:20% $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# pip would write the bytecode on one core, which takes longer than the rest of the install.
define install
$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable "$1"
-@$(BIN)/python -m compileall -qq -j 0 -x '/tests?/' $(VENV)/lib fastttr
endef

$(VENV)/.has-package: pyproject.toml | $(BIN)/pip
	$(call install,.)
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(call install,.[$*])
	@touch $@ $(VENV)/.has-package
