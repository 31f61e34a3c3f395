"""A module per tool, for the tests that every tool must pass.

`parameters(town, folder)` gives a small, quick run. `OPTIONS` holds the released options of each
enum parameter, which saved models store by index.

tests/reliability repeats that run many times, spoiling each layer and field that it names. An
optional `varied(town)` changes it for that purpose: more fields, and quicker settings.
"""

from importlib import import_module


def typical_run(tool, town, folder):
    return import_module(f"typical.{tool}").parameters(town, folder)


def varied_run(tool, town, folder):
    varied = getattr(import_module(f"typical.{tool}"), "varied", lambda town: {})
    return typical_run(tool, town, folder) | varied(town)


def released_options(tool):
    return import_module(f"typical.{tool}").OPTIONS
