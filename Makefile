PYTHON ?= python3
BIN := .venv/bin
LLAMA := .cache/llama
LLAMA_SERVER ?= $(LLAMA)/programs/bin/llama-server

.PHONY: run test test-quick lint test-llama bytecode

run: bytecode
	$(BIN)/bve app

# In their own order the long browser tests come first, so that neither worker is left waiting at the end.
test: .venv/dev-installed bytecode
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

test-quick: .venv/dev-installed bytecode
	$(BIN)/pytest -n 2 -q --ignore tests/browser -m 'not slow and not llama'

# Where Python keeps no bytecode of its own accord, each start would compile the package again.
bytecode: .venv/installed
	$(BIN)/python -m compileall -q bve_core

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A real model through both SDKs. It needs micromamba, or LLAMA_SERVER=/path/to/llama-server.
test-llama: .venv/dev-installed $(LLAMA_SERVER) $(LLAMA)/model.gguf
	LLAMA_SERVER=$(LLAMA_SERVER) LLAMA_MODEL=$(LLAMA)/model.gguf $(BIN)/pytest -m llama tests/providers/test_llama_server.py

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/dev-installed: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

$(LLAMA)/programs/bin/llama-server:
	micromamba create --quiet --yes --prefix $(abspath $(LLAMA))/programs --channel conda-forge 'llama.cpp=*=cpu*'

$(LLAMA)/model.gguf:
	$(PYTHON) -m venv $(LLAMA)/converter
	$(LLAMA)/converter/bin/pip install --quiet -r tools/requirements.txt
	$(LLAMA)/converter/bin/python tools/smollm_to_gguf.py HuggingFaceTB/SmolLM2-135M-Instruct $@.partial
	mv $@.partial $@
