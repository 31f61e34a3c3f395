"""Install a conda-forge environment file into a folder: build_environment.py FILE PREFIX.

`scripts/run` calls this from a small virtual environment that holds py-rattler and PyYAML.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

import yaml
from rattler import VirtualPackage, install, solve


async def build(specification: Path, prefix: Path) -> None:
    environment = yaml.safe_load(specification.read_text(encoding="utf-8"))
    conda_packages = [item for item in environment["dependencies"] if isinstance(item, str)]
    pip_packages = [
        name
        for item in environment["dependencies"]
        if isinstance(item, dict)
        for name in item["pip"]
    ]
    records = await solve(
        environment["channels"], conda_packages, virtual_packages=VirtualPackage.detect()
    )
    await install(records, prefix, show_progress=False, execute_link_scripts=True)
    if pip_packages:
        pip = [str(prefix / "bin" / "python"), "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--root-user-action=ignore", *pip_packages], check=True)
    (prefix / "complete").touch()


if __name__ == "__main__":
    asyncio.run(build(Path(sys.argv[1]), Path(sys.argv[2])))
