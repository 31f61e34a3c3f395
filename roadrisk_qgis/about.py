"""The plugin's own folder and version."""

from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parent.parent
RESOURCES = ROOT / "resources"


def version() -> str:
    metadata = ConfigParser(interpolation=None)
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    return metadata["general"]["version"]
