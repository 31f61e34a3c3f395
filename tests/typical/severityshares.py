import tempfile
from pathlib import Path

from harness import run
from typical import aggregatecrashes

OPTIONS = {
    "MODEL": ["Counts", "Independent log-ratios", "Log-ratios with a shared effect"],
    "ENGINE": ["Built in", "Stan"],
}


def parameters(town, folder):
    counting = aggregatecrashes.parameters(town, Path(tempfile.mkdtemp()))
    return {
        "INPUT": run("aggregatecrashes", **counting)["OUTPUT"],
        "CLASSES": ["n_slight", "n_serious", "n_fatal"],
        "PERIOD": "period",
        "AREA_ID": "area_id",
        "OUTPUT": folder / "out.gpkg",
        "REPORT": folder / "report.html",
    }


def varied(town):
    return {"CLASSES": ["n_slight", "n_serious"], "MODEL": 1}
