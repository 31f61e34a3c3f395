import subprocess
import sys

IMPORT_ALL_MODELS = """
import importlib, pkgutil, sys
sys.modules.update(qgis=None, PyQt5=None, PyQt6=None)
from roadrisk.roadrisk_qgis import models
found = [module.name for module in pkgutil.walk_packages(models.__path__, models.__name__ + ".")]
for name in found:
    importlib.import_module(name)
print(len(found))
"""


def test_models_import_without_qgis_or_qt():
    done = subprocess.run([sys.executable, "-c", IMPORT_ALL_MODELS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 20
