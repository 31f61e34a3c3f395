"""A desktop stays open for days: runs must leave no memory, file or thread behind."""

import ctypes
import gc
import os
import weakref
from itertools import cycle, islice
from pathlib import Path

import matplotlib.text
import pytest
from reliability.cases import case_of, every_reader

from roadrisk.processing_algorithms.framework.job import Job

from harness import run

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="It reads Linux's /proc")


def in_use():
    """Megabytes, open files and Python objects, after giving back what is free."""
    # matplotlib 3.8 keeps the sizes of the last 4,096 texts, which takes many runs to level off.
    if sizes := getattr(matplotlib.text, "_get_text_metrics_with_cache_impl", None):
        sizes.cache_clear()
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    megabytes = pages * os.sysconf("SC_PAGE_SIZE") / 2**20
    return megabytes, len(os.listdir("/proc/self/fd")), len(gc.get_objects())


@every_reader
def test_a_refused_run_lets_go_of_its_layers(tool, monkeypatch):
    jobs, enter = [], Job.__enter__
    monkeypatch.setattr(Job, "__enter__", lambda job: jobs.append(weakref.ref(job)) or enter(job))
    case = case_of(tool).with_each_layer(lambda data: data.take([]))
    assert "is empty" in case.attempt()
    assert jobs[-1]() is None


def test_fifty_runs(tmp_path):
    tools = every_reader.args[1]
    runs = {tool: case_of(tool).into(tmp_path, skip=()) for tool in tools}
    for tool in tools * 2:  # The libraries' caches fill first.
        run(tool, **runs[tool])
    before = in_use()
    for tool in islice(cycle(tools), 50):
        run(tool, **runs[tool])
    megabytes, files, objects = (now - then for now, then in zip(in_use(), before, strict=True))
    assert megabytes < 25 and files <= 0 and objects < 2000
