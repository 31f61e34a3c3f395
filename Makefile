RUN := scripts/run

.PHONY: demo test lint bench package gui

demo:  ## Run the tools on example data, and leave a project, maps and reports in demo/
	$(RUN) python scripts/demo.py demo

test:  ## Run the tests; TESTS=tests/FILE picks some
	$(RUN) python -m pytest -n 2 --dist loadfile --max-worker-restart 0 $(TESTS)

lint:
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy -p roadrisk
	$(RUN) bandit --quiet --recursive __init__.py processing_algorithms roadrisk_qgis

bench:  ## Time the tools beside their peers; BENCH=NAME picks benchmarks/bench_NAME.py
	$(RUN) python benchmarks/run.py $(BENCH)

package:  ## Build the plugin zip in dist/
	python3 scripts/package.py dist

gui:  ## Start the QGIS desktop with the plugin on
	$(RUN) qgis $(wildcard demo/roadrisk.qgz)
