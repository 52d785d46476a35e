PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint soak chaos fuzz fixtures live bench docs constraints

demo: .venv/.installed  ## Run a real job, with a scripted model and a killed worker.
	$(BIN)/perdure demo

test: .venv/.installed-dev  ## The tests, on real Postgres and Temporal.
	$(BIN)/pytest -q --cache-clear -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --maxprocesses 8 --dist loadfile \
		|| $(BIN)/pytest -q --last-failed --last-failed-no-failures none

lint: .venv/.installed-dev  ## Style, types and the direction of imports.
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/.installed-dev  ## The tests that are too slow for every change.
	$(BIN)/pytest -m soak --timeout 7200

chaos: .venv/.installed-dev  ## 50 jobs under 200 faults. SEED=2 gives other faults.
	$(BIN)/python -m tests.chaos --seed $(or $(SEED),1)

fuzz: .venv/.installed-dev  ## Generated requests to every route of a throwaway service. SEED=2 gives others.
	$(BIN)/uv venv -q --allow-existing .venv/fuzz
	$(BIN)/uv pip install -q -p .venv/fuzz 'schemathesis>=4.32,<5'
	$(BIN)/python -m tests.fuzz .venv/fuzz/bin/schemathesis --max-examples 30 --seed $(or $(SEED),1)

fixtures: .venv/.installed-dev  ## Record the histories and the database that later versions must open.
	$(BIN)/python -m tests.upgrades.record

live: .venv/.installed-dev .venv/.installed-live  ## A job against llama.cpp, and against Claude if a key is set.
	$(BIN)/pytest -m live --timeout 1800 tests/live

bench: .venv/.installed-dev  ## Perdure beside its peers, and then each of its own paths. Run it on an idle machine.
	$(BIN)/uv venv -q --allow-existing .venv/peers
	$(BIN)/uv pip install -q --compile-bytecode -p .venv/peers -r benchmarks/peers/requirements.txt
	$(BIN)/python -m benchmarks.peers .venv/peers/bin/python --repeats 3 --plot docs/images/peers.svg
	$(BIN)/python -m benchmarks.paths
	$(BIN)/python -m benchmarks.install

docs: .venv/.installed-dev  ## Write the reference and the schema from the code.
	$(BIN)/python -m docs.generate
	$(BIN)/python -m docs.schema

constraints: $(BIN)/uv  ## Pin every dependency to its newest release.
	$(BIN)/uv pip compile -q --upgrade --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q uv

.venv/.installed: $(BIN)/uv pyproject.toml constraints.txt
	$(BIN)/uv pip install -q --compile-bytecode -p .venv -c constraints.txt -e .
	@touch $@

.venv/.installed-%: $(BIN)/uv pyproject.toml constraints.txt
	$(BIN)/uv pip install -q --compile-bytecode -p .venv -c constraints.txt -e '.[$*]'
	@touch $@
