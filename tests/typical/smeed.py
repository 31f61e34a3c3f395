import tempfile
from pathlib import Path

import pandas
from smeed.fleet import simulate_fleet

OPTIONS = {}


def parameters(town, folder):
    table = Path(tempfile.mkdtemp()) / "fleet.csv"
    pandas.DataFrame(simulate_fleet().columns).to_csv(table, index=False)
    return {
        "INPUT": table,
        "DEATHS": "deaths",
        "VEHICLES": "vehicles",
        "POPULATION": "population",
        "YEAR": "year",
        "OUTPUT": folder / "out.gpkg",
        "REPORT": folder / "report.html",
    }
