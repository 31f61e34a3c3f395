"""Build the plugin zip: package.py FOLDER."""

import sys
import zipfile
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES = ("__init__.py", "metadata.txt", "LICENSE", "README.md", "CHANGELOG.md")
FOLDERS = ("processing_algorithms", "roadrisk_qgis", "resources")


def build(folder: Path) -> Path:
    metadata = ConfigParser(interpolation=None)
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    target = folder / f"roadrisk-{metadata['general']['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    inside = [path for name in FOLDERS for path in sorted((ROOT / name).rglob("*"))]
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in [*(ROOT / name for name in FILES), *inside]:
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, Path("roadrisk") / path.relative_to(ROOT))
    return target


if __name__ == "__main__":
    print(build(Path(sys.argv[1])))
