"""A module per tool, for the tests that every tool must pass.

`parameters(town, folder)` gives a small, quick run. `OPTIONS` holds the released options of each
enum parameter, which saved models store by index.
"""

from importlib import import_module


def typical_run(tool, town, folder):
    return import_module(f"typical.{tool}").parameters(town, folder)


def released_options(tool):
    return import_module(f"typical.{tool}").OPTIONS
