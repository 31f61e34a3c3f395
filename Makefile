RUN := scripts/run
# The demo, the benchmarks and the screenshots borrow the tests' made-up data and helpers.
WITH_TESTS := $(RUN) sh -c 'PYTHONPATH="$$PYTHONPATH:$(CURDIR)/tests" exec python "$$@"' python
BAYESIAN_TESTS := $(wildcard tests/rates/test_*.py tests/shares/test_*.py tests/models/test_bayes*.py) tests/shipping/test_contents.py

.PHONY: demo test test-oldest lint bench package docs screenshots gui

demo:  ## Run the tools on example data, and leave a project, maps and reports in demo/
	$(WITH_TESTS) scripts/demo.py demo

test:  ## Run the tests; TESTS=tests/FILE picks some
	$(RUN) python -m pytest -n 2 --dist loadfile --max-worker-restart 0 $(TESTS)

test-oldest:  ## The tests on QGIS 3.40, numpy 1.26 and ArviZ 0.23; the Bayesian ones on ArviZ 1 too
	scripts/test-stack oldest $(TESTS)
	scripts/test-stack newest $(or $(TESTS),$(BAYESIAN_TESTS))

lint:
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy -p roadrisk
	$(RUN) bandit --quiet --recursive __init__.py processing_algorithms roadrisk_qgis

bench:  ## Time the tools beside their peers; BENCH=NAME picks benchmarks/bench_NAME.py
	$(WITH_TESTS) benchmarks/run.py $(BENCH)

package:  ## Build the plugin zip in dist/
	python3 scripts/package.py dist

docs:  ## Renew the tools' pages and the texts to translate
	$(RUN) python scripts/tool_pages.py
	$(RUN) python scripts/translations.py

screenshots:  ## Renew the tutorial's pictures
	$(WITH_TESTS) scripts/screenshots.py

gui:  ## Start the QGIS desktop with the plugin on
	$(RUN) qgis $(wildcard demo/roadrisk.qgz)
