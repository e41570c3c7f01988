PYTHON ?= python3
# More than a small machine has cores: many tests spend their time waiting.
JOBS ?= 3
BIN := .venv/bin
READY := .venv/.ready
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 15))'
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test check generate bench chaos fuzz test-agents test-install

# Open the UI.
run: $(READY)
	$(BIN)/herdr

test: $(READY)
	$(BIN)/pytest --numprocesses $(JOBS) --dist loadfile

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrite what derives from the declarations: the CLI's table and the reference pages.
generate: $(READY)
	$(BIN)/python -m herdr.cli.generate
	$(BIN)/python -m scripts.api_reference
	$(BIN)/python -m scripts.config_docs

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

chaos: $(READY)
	$(BIN)/python -m tests.integration.chaos $(ARGS)

fuzz: $(READY)
	$(BIN)/python -m tests.property.terminal.fuzz $(ARGS)

# Install the pinned agent CLIs into .tools/ and drive them against the mock model, offline.
test-agents: $(READY)
	tests/real_agents/install.sh
	$(BIN)/pytest tests/real_agents

# Run the recipes with a wheel and with a git URL, each installed into a clean environment.
test-install: $(READY)
	scripts/check_installs.sh
	$(BIN)/pytest -m installs

$(READY): pyproject.toml
	@$(PYTHON) $(NEW_ENOUGH) || { echo "herdr needs Python 3.15 or newer: make PYTHON=python3.15 ..." >&2; exit 1; }
	@# venv would keep the links to an older Python. Its libraries stay, for a keeper that still runs.
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null || rm -f $(BIN)/python*
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
