"""Every tool at the size of ten states, beside the first release."""

import io
import os
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from workloads import SIZES, workloads

from measure import HERE, Row, time_tool

RELEASE = "c159760"
LEAST_RATIOS = {"importcrashes": 2, "aggregatecrashes": 2}


def benchmark(folder: Path) -> Iterator[Row]:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE.parent)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "plugins" / "roadrisk", filter="data")
    places = ("QGIS_PLUGINPATH", "PYTHONPATH")
    earlier = {name: str(folder / "plugins") for name in places}
    for way in ({}, earlier):  # Fills the caches of compiled code.
        with patch.dict(os.environ, way):
            for tool, inputs in workloads(folder / f"town{len(way)}", SIZES["town"]).items():
                time_tool(f"roadrisk:{tool}", **inputs)

    runs = workloads(folder / "large", SIZES["ten states"])
    for tool, inputs in runs.items():
        timings = []
        for way in (earlier, {}):
            for name in ("OUTPUT", "DISTRICT_OUTPUT"):  # Adding to a file takes longer.
                Path(str(inputs.get(name, folder / "none"))).unlink(missing_ok=True)
            with patch.dict(os.environ, way):
                timings.append(time_tool(f"roadrisk:{tool}", **inputs))
        before, now = timings
        yield Row(
            f"`{tool}`", "ten states", now, "version 0.1.0", before, LEAST_RATIOS.get(tool, 1)
        )
