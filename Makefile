.DELETE_ON_ERROR:
.SUFFIXES:
.DEFAULT_GOAL := help
MAKEFLAGS += --no-builtin-rules
.PHONY: help all test supplement lab refresh run report osf simulations bench clean

# An active environment that has every pinned package (as on Binder) is used as it is. Otherwise it is .conda/.
PINS := environment.yml $(if $(filter test bench,$(MAKECMDGOALS)),environment-test.yml)
ACTIVE := $(shell sh scripts/environment.sh active $(PINS))
PREFIX := $(or $(ACTIVE),$(CURDIR)/.conda)
READY := $(if $(ACTIVE),,.conda/.ready)
PYTHON := "$(PREFIX)/bin/python"
MODELS_PYTHON := .conda-models/bin/python
# Our matrices are small, so threads in the BLAS only slow things down.
SINGLE := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
COMPENDIUM := $(SINGLE) $(PYTHON) -m asktwice.compendium
export PYTHONPATH := $(CURDIR)/src

NOTEBOOKS := $(sort $(wildcard notebooks/[0-9]*.ipynb))
CHAPTERS := $(NOTEBOOKS:notebooks/%=build/executed/%)
EXECUTED := $(CHAPTERS) $(patsubst notebooks/%,build/executed/%,$(wildcard notebooks/tutorial.ipynb))
numbered = $(filter $(foreach n,$(1),build/executed/$(n)_%),$(CHAPTERS))
bundled = $(wildcard data/raw/runs data/raw/runs/$(1)-* data/raw/runs/$(1)-*/*)
SCORECARD := $(filter %_scorecard.ipynb,$(EXECUTED))
OVERVIEW := $(filter %_overview.ipynb,$(EXECUTED))

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

all: $(EXECUTED) ## Recompute every notebook, table and figure that is out of date
	@$(COMPENDIUM) summary $(EXECUTED)

build/executed/%.ipynb: notebooks/%.ipynb $(READY)
	@$(COMPENDIUM) run $@

# These two read the tables that other notebooks write.
$(SCORECARD): $(call numbered,01 03 04 05)
$(OVERVIEW): $(filter-out $(OVERVIEW),$(CHAPTERS))
# The manifest's hashes stand for the downloads.
$(filter-out $(call numbered,02 15),$(EXECUTED)): data/raw/sources.tsv
$(call numbered,06 07 10 11 12): $(call bundled,comprehension)
$(call numbered,08 09): $(call bundled,concepts)
$(call numbered,10): $(call bundled,fresh)
$(call numbered,11): $(call bundled,reworded)
$(call numbered,19): $(call bundled,reasoning)
$(call numbered,00 15): $(wildcard data/processed/simulations/*.csv)
# Each run lists the modules that the notebook imported and the files that it wrote.
-include $(wildcard build/executed/*.d)

test: $(READY:%=%-to-test) .conda-models/.ready-to-test ## Run ruff, mypy, pytest and nbval
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	sh tests/ensure_chromium.sh
	$(SINGLE) $(PYTHON) -m pytest -n 2 --dist loadgroup -m "not models" --nbval --nbval-current-env notebooks tests
	$(SINGLE) $(MODELS_PYTHON) -m pytest -n 2 -m models tests

supplement: all ## Bind the executed notebooks into build/supplement.html
	@$(COMPENDIUM) supplement $(CHAPTERS) --out build/supplement.html
	@echo "Open build/supplement.html"

lab: $(READY) ## Open the notebooks in JupyterLab
	PATH="$(PREFIX)/bin:$$PATH" JUPYTER_CONFIG_PATH="$(CURDIR)/scripts/jupyter$${JUPYTER_CONFIG_PATH:+:$$JUPYTER_CONFIG_PATH}" \
		$(PYTHON) -m jupyterlab $(firstword $(NOTEBOOKS)) --ServerApp.root_dir=. --allow-root

refresh: all ## Replace the committed notebooks by the executed ones
	@$(COMPENDIUM) refresh $(EXECUTED)

# MODEL, BASE_URL, OUT and COLUMN reach the shell as quoted variables. ARGS and RUNS are split as typed.
LOCAL := $(and $(MODEL),$(if $(BASE_URL)$(findstring --base-url,$(ARGS)),,yes))
run: $(if $(LOCAL),.conda-models/.ready,$(if $(MODEL),$(READY))) ## Ask a model: MODEL=name [BASE_URL=url] [OUT=runs/name] [ARGS=flags]
	@test -n "$$MODEL" || { echo "Name a model, as in: make run MODEL=google/flan-t5-small" >&2; exit 2; }
	@$(if $(LOCAL),$(MODELS_PYTHON),$(PYTHON)) -m asktwice run "$$MODEL" \
		--out "$${OUT:-runs/$$(basename "$$MODEL")}" $${BASE_URL:+--base-url "$$BASE_URL"} $(ARGS)

report: $(READY) ## Analyse runs and files: [RUNS=runs] [OUT=report] [ARGS=flags]
	@$(SINGLE) $(PYTHON) -m asktwice report $(or $(RUNS),runs) --out "$${OUT:-report}" $(ARGS)

osf: $(READY) ## Score the paper's seven LLMs from the authors' files: [OSF_DIR=folder] [COLUMN=role=name,...] [ARGS=--force]
	@$(COMPENDIUM) osf $(wildcard notebooks/06_*.ipynb notebooks/07_*.ipynb notebooks/*_scorecard.ipynb) \
		--out "$${OUT:-build/osf}" --text osf_folder "$${OSF_DIR:-data/raw/osf}" --text columns "$$COLUMN" $(ARGS)
	@echo "The full scorecard is $${OUT:-build/osf}/data/processed/scorecard.csv"

simulations: $(READY) ## Redo the long power and coverage simulations
	$(SINGLE) $(PYTHON) -m asktwice.simulation

bench: $(READY:%=%-to-test) .conda-models/.ready .conda-cblearn/.ready .conda-lm-eval/.ready ## Time each fast path beside its peer
	$(PYTHON) benchmarks/run.py $(ARGS)

clean: ## Remove executed notebooks and caches; keep environments, downloads, runs and committed files
	rm -rf build .mypy_cache .pytest_cache .ruff_cache .hypothesis data/processed/trials

.conda/.ready: environment.yml
	@sh scripts/environment.sh create $(@D) $^
	$(@D)/bin/python -m pip install --quiet --root-user-action ignore --no-deps --no-build-isolation -e .
	@touch $@

.conda-models/.ready: environment.yml environment-models.yml
	@sh scripts/environment.sh create $(@D) $^
	$(@D)/bin/python -m pip install --quiet --root-user-action ignore --no-deps --no-build-isolation -e .
	@touch $@

# What only tests need comes in a step of its own, so that a package with no build for a platform stops nothing else.
.conda/.ready-to-test .conda-models/.ready-to-test: %-to-test: % environment-test.yml
	@sh scripts/environment.sh add $(@D) environment.yml environment-test.yml
	@touch $@

.conda-%/.ready: benchmarks/environment-%.yml
	@sh scripts/environment.sh create $(@D) $^
	@touch $@
