"""Renew the pictures in docs/images from the real desktop and from demo/: screenshots.py.

It needs xvfb-run, the public data of the tests (ROADRISK_DATA), and `make demo` before it.
"""

import os
import shutil
import tempfile
from pathlib import Path

from map_layout import save_small

SCRIPTS = Path(__file__).resolve().parent
ROOT = SCRIPTS.parent
IMAGES = ROOT / "docs" / "images"


def main() -> None:
    from harness import in_desktop

    data = Path(os.environ.get("ROADRISK_DATA", ROOT.parent / "shared" / "data"))
    os.environ["PYTHONPATH"] += f":{SCRIPTS}"
    IMAGES.mkdir(exist_ok=True)
    save_small(ROOT / "demo" / "hotspots.png", IMAGES / "hotspots.png")
    with tempfile.TemporaryDirectory(prefix="berlin-") as name:
        folder = Path(name)
        shutil.copy(data / "berlin" / "berlin.gpkg", folder)
        (folder / "crashes").mkdir()
        for path in (data / "agency-files").glob("unfallatlas_berlin_*.csv"):
            shutil.copy(path, folder / "crashes")
        print(in_desktop(SCRIPTS / "tutorial_steps.py", folder))
        for picture in folder.glob("tutorial-*.png"):
            save_small(picture, IMAGES / picture.name)


if __name__ == "__main__":
    main()
