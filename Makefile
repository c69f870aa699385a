PYTHON ?= python3
BIN := .venv/bin

RECIPES := $(basename $(notdir $(wildcard builders/*.toml)))

.PHONY: demo test speed api scores pictures cards install

demo: .venv/.core
	$(BIN)/synth-fundus generate demo/data --count 100
	$(BIN)/synth-fundus preview demo/preview.png

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -c "import synth_fundus; synth_fundus.generate(label_style='traced')"
	$(BIN)/pytest -n 2

speed: .venv/.core
	$(BIN)/python -m synth_fundus.speed

api: install
	$(BIN)/python docs/write_api.py

# RUNS names the folders of any finished runs and studies to take new scores from.
scores: install
	$(BIN)/python docs/write_scores.py $(RUNS)

pictures: install
	$(BIN)/python docs/draw_pictures.py

# From scratch each time, so that no card describes pixels of an earlier generator. Takes 7 GB in dist/.
cards: .venv/.core
	set -e; for recipe in $(RECIPES); do \
		rm -rf dist/releases/$$recipe; \
		$(BIN)/synth-fundus build builders/$$recipe.toml dist/releases/$$recipe; \
		mkdir -p cards/$$recipe; \
		cp dist/releases/$$recipe/README.md dist/releases/$$recipe/gallery.jpg cards/$$recipe; \
	done

install: .venv/.dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.core
