import tempfile
from pathlib import Path

OPTIONS = {
    "FAMILY": ["Best", "Poisson", "Negative binomial"],
    "SPATIAL": ["Best", "None", "BYM2"],
    "TEMPORAL": ["Autoregressive", "None"],
    "ENGINE": ["Built in", "Stan"],
}


def parameters(town, folder):
    table = Path(tempfile.mkdtemp()) / "counts.csv"
    rows = [f"{count},{1000 + 100 * row}" for row, count in enumerate([3, 9, 4, 20, 7, 0, 31, 12])]
    table.write_text("\n".join(["crashes,population", *rows]))
    return {
        "INPUT": table,
        "COUNT": "crashes",
        "EXPOSURE": "population",
        "OUTPUT": folder / "out.gpkg",
        "DRAWS": folder / "draws.csv",
        "REPORT": folder / "report.html",
    }


def varied(town):
    return {
        "INPUT": town["area_years"],
        "AREA_ID": "area_id",
        "PERIOD": "period",
        "COVARIATES": ["daily_vkm"],
        "FAMILY": 1,
        "SPATIAL": 2,
    }
