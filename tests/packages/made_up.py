"""Tiny wheels, for testing the installer with the real pip and no package index."""

import zipfile


def write_wheel(folder, name, version, needs=(), code=""):
    folder.mkdir(exist_ok=True)
    about, path = f"{name}-{version}.dist-info", folder / f"{name}-{version}-py3-none-any.whl"
    files = {
        f"{name}/__init__.py": f"VERSION = '{version}'\n{code}",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + "".join(f"Requires-Dist: {need}\n" for need in needs),
    }
    files[f"{about}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{about}/RECORD"])
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(file, text)
    return path


def only_from(wheels):
    """The variables that keep pip to that folder."""
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
