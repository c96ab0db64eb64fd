PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt

WORKERS ?= 2
# A file's tests stay in one worker and in order, since they may share a server. The browser's, which are longest, go first.
PYTEST := $(BIN)/python -m pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder
QUICK := tests/engine tests/store tests/released tests/test_docs.py
# These train, load several models, start processes, wait on a network or sweep a large space, as Hypothesis's tests do.
NOT_QUICK := tests/engine/models tests/engine/annotating/test_suggesting.py tests/engine/evaluation/test_promoting.py \
	tests/engine/metrics/test_inference.py tests/engine/phrasebook/test_prefilter.py tests/engine/phrasebook/test_wordings.py \
	tests/engine/reader/test_encoder.py tests/engine/tables/test_limits.py tests/engine/tables/test_long.py \
	tests/released/test_models.py tests/store/studies/test_full_size.py tests/store/test_crowds.py
NOT_QUICK_NAMES := hypothesis or postgresql or at_once_lose_nothing or own_programmes_are_no_coincidence

.PHONY: run test quick lint

run: .venv/.installed
	$(BIN)/sortie app

# Browser tests use SORTIE_CHROMIUM or what PATH has, and are skipped without one. chromium-headless-shell is quickest.
test: .venv/.installed-dev
	$(PYTEST)

quick: .venv/.installed-dev
	$(PYTEST) -q $(QUICK) $(addprefix --ignore=,$(NOT_QUICK)) -k 'not ($(NOT_QUICK_NAMES))'

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Sortie needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) --editable '.[dev]'
	touch $@
