PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test speed install

demo: .venv/.core
	$(BIN)/synth-fundus generate demo/data --count 100
	$(BIN)/synth-fundus preview demo/preview.png

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -c "import synth_fundus; synth_fundus.generate(label_style='traced')"
	$(BIN)/pytest -n 2

speed: .venv/.core
	$(BIN)/python -m synth_fundus.speed

install: .venv/.dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.core
