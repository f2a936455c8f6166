# Rebuilding the shipped models: see docs/rebuilding.md.
DATA ?= data
BUILD ?= build/models

.PHONY: data

# Fetch the public texts, and join the labels to them.
data: .venv/.test
	$(BIN)/python -m recipes.data $(DATA)

# Train recipes/TASK.toml, and put the result in place of the shipped model, or into OUT.
model-%: recipes/%.toml .venv/.test
	$(BIN)/python -m recipes.build $< --data $(DATA) --build $(BUILD)/$* $(if $(OUT),--output $(OUT))
