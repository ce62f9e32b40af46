PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
CORE := engine/handfoot/native

# Without bytecode, each of the many bot processes would compile the kit anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: native run test test-slow lint protos bench wheels

run: .venv/.run native
	$(BIN)/handfoot tournament random greedy steady --games 20

# Tests often wait, so three of them keep two cores busy. Each file's fixtures are made only once.
test: .venv/.test native
	$(BIN)/pytest -n 3 --dist loadfile

test-slow: .venv/.test .venv/.train native
	$(BIN)/pytest -m slow -n 3 --dist loadfile --no-loadscope-reorder --durations 20

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The oldest generator that the declared dependencies allow: newer runtimes load its code, but not the reverse.
protos: .venv-protos/.ready
	.venv-protos/bin/python scripts/generate_protos.py

# The libraries that we compare with need older versions of some packages, so they are kept out of .venv.
bench: .venv-bench/.ready native
	.venv-bench/bin/python -m benchmarks

wheels: .venv-wheels/.ready
	ZIG_GLOBAL_CACHE_DIR=$(CURDIR)/.venv-wheels/zig-cache .venv-wheels/bin/python scripts/build_wheels.py

native: $(CORE)/libhandfoot.so

# Status 3 means that there is no C compiler. Installing then builds the core with one from a Python package.
$(CORE)/libhandfoot.so: $(CORE)/src $(wildcard $(CORE)/src/*.[ch]) scripts/build_native.py | $(BIN)/python
	@echo "Building the native core" >&2
	@$(BIN)/python scripts/build_native.py || { [ $$? = 3 ] && $(BIN)/python $(PIP) --no-deps --editable .; }

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("handfoot needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: EXTRAS :=
.venv/.test: EXTRAS := [cluster,rl,test]
.venv/.train: EXTRAS := [train]
.venv/.lint: EXTRAS := [lint]
.venv/.run .venv/.test .venv/.train .venv/.lint: pyproject.toml | $(BIN)/python
	@echo "Installing handfoot$(EXTRAS) into .venv" >&2
	@$(BIN)/python $(PIP) --editable '.$(EXTRAS)'
	@touch $@

.venv-bench/.ready: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python $(PIP) --editable '.[bench,cluster,rl]'
	@touch $@

.venv-protos/.ready:
	$(PYTHON) -m venv .venv-protos
	.venv-protos/bin/python $(PIP) grpcio-tools==1.68.0 mypy-protobuf==3.6.0
	@touch $@

.venv-wheels/.ready:
	$(PYTHON) -m venv .venv-wheels
	.venv-wheels/bin/python $(PIP) 'hatchling>=1.27' 'ziglang>=0.15,<0.16'
	@touch $@
