PYTHON ?= python3
JOBS ?= 2
BIN := .venv/bin
INPUTS := pyproject.toml requirements.txt
TEAM_TESTS ?= $(addprefix tests/annotator/, backups jobs projects questions images/test_uploads.py \
	rounds/test_lanes.py rounds/test_quick_rounds.py erasing/test_erasing.py \
	rounds/test_large_rounds.py knowledge/test_askers.py \
	images/test_in_place.py images/test_boxes.py \
	exchange/test_importing.py team/test_pay.py integrations) tests/releases

.PHONY: run install test test-slow test-firefox test-team test-faults lint

# Through the environment, so that spaces and quotes in a folder's name are safe.
export IMAGES
run: install
	@exec $(BIN)/samekind start $${IMAGES:+"$$IMAGES"} $(if $(PORT),--port $(PORT)) $(ARGS)

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadfile -m 'not slow and not faults' $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadfile -m slow $(ARGS)

test-firefox: .venv/installed-dev
	$(BIN)/pytest --firefox -m firefox tests/browser $(ARGS)

# These two start PostgreSQL, Redis and SeaweedFS, which must be installed.
test-team: .venv/installed-dev
	$(BIN)/pytest --ds tests.team_settings -m '' $(TEAM_TESTS) tests/faults/test_openapi.py $(ARGS)

test-faults: .venv/installed-dev
	$(BIN)/pytest -m faults -p no:randomly tests/faults $(ARGS)

lint: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx tsc
	$(BIN)/lint-imports
	DATABASE_URL=sqlite://:memory: $(BIN)/python manage.py makemigrations --check --dry-run
	$(BIN)/python -m tests.releases.openapi

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "SameKind needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: $(INPUTS) | $(BIN)/python
	@sh install.sh $(BIN)/python
	@touch $@

# Without Chromium or Node, the tests that need them are skipped and say so.
.venv/installed-dev: $(INPUTS) package-lock.json | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[dev]'
	-command -v chromium || command -v google-chrome || $(BIN)/playwright install chromium
	-npm ci
	@touch $@ .venv/installed

node_modules/.package-lock.json: package-lock.json
	npm ci
