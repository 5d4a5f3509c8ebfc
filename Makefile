BIN := .venv/bin

.PHONY: study test lint kernel lock full-study benchmark

study: ## Set up, and run the study on the shipped data
	@scripts/setup run
	$(BIN)/wekatune tune arff/dev/
	$(BIN)/wekatune evaluate arff/eval/

test: ## Set up, and run every check
	@scripts/setup test
	@$(MAKE) --no-print-directory --jobs 2 lint kernel
	$(BIN)/pytest -n 2 --dist loadfile

lint:
	@scripts/setup test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

kernel: # pytest would compile it too, but with the other core idle
	$(BIN)/python -m wekatune.backends.compiled

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra cluster --extra onnx --group dev pyproject.toml -o requirements.lock

full-study: ## Remake reports/study/. FROM=DIR takes the data from a mirror
	scripts/full_study $(FROM)

benchmark: ## Run all benchmarks, or ONLY=NAME
	@scripts/setup benchmark
	$(BIN)/wekatune data fetch $(if $(FROM),--from $(FROM))
	$(BIN)/python -m benchmarks $(ONLY)
