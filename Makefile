# Every target sets up what it needs in .venv. `make test PYTHON=python3.13` picks the Python.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
KERNELS := $(shell find pyboot -name '*kernel.py' -o -name '*.pxd')
READY := .venv/kernels

.PHONY: demo test test-uncompiled test-live record lint docs bench release compiled clean

demo: $(READY)  ## Run both courses, and save their pictures in figures/
	$(BIN)/python examples/likelihood.py
	$(BIN)/python examples/resampling.py

test: $(READY) .venv/group-test  ## All tests, with R's answers replayed
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadfile --r-replay

test-uncompiled: .venv/group-test  ## The quick tests, on a copy without binaries
	rm -rf build/plain && mkdir -p build/plain
	git ls-files -z --cached --others --exclude-standard | xargs -0 tar cf - | tar xf - -C build/plain
	cd build/plain && export PYTHONPATH=$$PWD OMP_NUM_THREADS=1 \
	  && ../../$(BIN)/python -c "import pyboot; assert not pyboot.session_info().compiled" \
	  && ../../$(BIN)/pytest -q -n auto --dist loadfile --r-replay -m "not slow"

test-live: $(READY) .venv/group-test .venv/group-r  ## Ask real R, and check the recordings
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadfile --r-live compat_tests pyboot/bridge

record: $(READY) .venv/group-test .venv/group-r  ## Record R's answers anew
	$(BIN)/python -c "import pyboot.bridge; pyboot.bridge.info()"
	find compat_tests examples -path '*/recorded/*.json' -delete
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadfile --r-record compat_tests
	cd examples/validate_port && ../../$(BIN)/pytest -q --r-record

lint: .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY) .venv/group-docs  ## Build the manual in site/
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict --quiet

bench: compiled .venv/group-r  ## R, SciPy and pyboot side by side
	$(BIN)/python -m benchmarks

release: .venv/group-release  ## Build the sdist and the wheels, and try them
	PATH="$(CURDIR)/$(BIN):$$PATH" .ci/release

compiled: $(READY)
	@$(BIN)/python -c "import sys, pyboot; pyboot.session_info().compiled or \
	  sys.exit('The kernels are not compiled. Install a C compiler, then run: make clean $(MAKECMDGOALS)')"

clean:
	rm -rf .venv build dist site figures *.egg-info
	find pyboot -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(PIP) 'pip>=25.1'

# A stale binary would hide an edited kernel, and would survive a failed build.
$(READY): pyproject.toml setup.py $(KERNELS) | $(BIN)/python
	find pyboot -name '*.so' -delete
	@echo "Installing pyboot and compiling its kernels; this takes a few minutes."
	$(PIP) --editable .
	@touch $@

.PRECIOUS: .venv/group-%
.venv/group-%: pyproject.toml | $(READY)
	$(PIP) --group $*
	@touch $@
