"""Run the tools on example data through qgis_process: demo.py FOLDER."""

import json
import subprocess
import sys
from pathlib import Path

from demo_maps import save_project_and_maps

ROADS, CRASHES = "example.gpkg|layername=roads", "example.gpkg|layername=crashes"

STEPS: list[tuple[str, dict[str, object]]] = [
    ("exampledata", {"SEGMENTS": 5000, "OUTPUT": "example.gpkg"}),
    ("segmentroads", {"INPUT": ROADS, "OUTPUT": "segments.gpkg"}),
    (
        "countcrashes",
        {
            "ROADS": "segments.gpkg",
            "CRASHES": CRASHES,
            "SUBSET": "surface = 'wintry'",
            "OUTPUT": "counts.gpkg",
            "UNMATCHED": "unmatched.gpkg",
        },
    ),
    (
        "regressionkriging",
        {
            "INPUT": "counts.gpkg",
            "VALUE": "ratio",
            "SAMPLE_SIZE": "crashes",
            "COVARIATES": ["snowfall", "lanes"],
            "LOG_COVARIATES": ["aadt"],
            "OUTPUT": "hotspots.tif",
            "FEATURES": "predictions.gpkg",
            "REPORT": "hotspots.html",
            "SUMMARY": "hotspots.json",
        },
    ),
]

# Each map's layers, topmost first, as legend title and file. The project opens on the first map.
MAPS: dict[str, dict[str, str]] = {
    "hotspots": {"Roads": ROADS, "Share of crashes on snow or ice": "hotspots.tif"},
    "probability": {"Share of crashes on snow or ice, by road": "predictions.gpkg"},
    "counts": {"Crashes per segment": "counts.gpkg"},
}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for tool, inputs in STEPS:
        print(f"qgis_process run roadrisk:{tool}", flush=True)
        command = ["qgis_process", "run", f"roadrisk:{tool}", "-"]
        request = json.dumps({"inputs": inputs})
        done = subprocess.run(command, input=request, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
    save_project_and_maps(folder, MAPS)
    print(f"The project, maps and reports are in {folder}. `make gui` opens the project.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
