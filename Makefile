PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: all install test lint lock

all: install
	$(BIN)/hiddencause run --cores all

install: $(VENV)/installed

# uv only makes the installation quick; it is fetched into the environment like the rest.
$(VENV)/installed: pyproject.toml envs/requirements.txt
	test -x $(BIN)/uv || ($(PYTHON) -m venv $(VENV) && $(BIN)/python -m pip install --quiet uv)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--requirement envs/requirements.txt --editable .
	touch $@

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports

lock:
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
		--extra test --extra slurm --extra tetrad --no-header --no-annotate --output-file envs/requirements.txt
