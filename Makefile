# Short for `python tasks.py TASK`. `make test PYTHON=python3.14` picks the Python of a new .venv.
PYTHON ?= python3
TASKS := demo test test-uncompiled test-live record lint docs compiled bench release clean

.PHONY: $(TASKS)
.NOTPARALLEL:
$(TASKS):
	$(PYTHON) tasks.py $@
