"""Folders for work in progress."""

import os
from pathlib import Path


def new_folder(parent: Path, prefix: str) -> Path:
    """Not tempfile's: on Windows, what is made there stays closed to colleagues after it is moved
    out, and a parent that cannot be written to is tried again for hours.
    """
    folder = parent / f"{prefix}{os.urandom(4).hex()}"
    folder.mkdir()
    return folder
