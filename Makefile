# `make run` and `make test` each work alone on a fresh machine.

PGN ?= examples/famous-games.pgn
BIN := .venv/bin

.PHONY: run test lint try-wheel requirements time-upgrade

# The shell gets the path as a variable, so that no character in it is special.
run: export PGN := $(value PGN)
run: export PATH := $(CURDIR)/$(BIN):$(PATH)
run: .venv/.run
	@ops/setup/engine .venv
	@ops/setup/system-packages run
	@PLYMILL_DATA_DIR="$${PLYMILL_DATA_DIR:-.plymill}" \
		$(BIN)/plymill up --port 0 --metrics-port 0 --flower-port 0 -- "$$PGN"

# Tests start hundreds of processes, which should not each compile the source. They spend much of
# their time waiting for leases to run out, so there are more of them at once than cores.
test lint try-wheel: export PYTHONDONTWRITEBYTECODE :=
test: lint
	@ops/setup/system-packages test
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry api cli core migrations workers

# Built from the source archive, so that a file missing from either shows.
try-wheel: .venv/.test
	@ops/setup/system-packages run
	rm -rf dist
	$(BIN)/python -m build --quiet
	ops/try-install dist/*.whl

# Run it after changing a dependency.
requirements: .venv/.test
	ops/setup/pin-requirements .venv

# How long each migration takes with a million games.
time-upgrade: .venv/.test
	@ops/setup/system-packages test
	$(BIN)/python -m tests.migrations.time_upgrade

.venv/.made:
	@ops/setup/environment .venv
	@touch $@

.venv/.run: pyproject.toml | .venv/.made
	@echo "Installing plymill into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.test: pyproject.toml | .venv/.made
	@echo "Installing plymill and its test tools into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	@touch $@ .venv/.run
