"""severityshap beside the published recipe, at the size of a country, and its explorer."""

import geopandas
import numpy as np
import pandas
from peer_severity import CATEGORIES, FLAGS

from roadrisk.roadrisk_qgis.models.parsing import Column
from roadrisk.roadrisk_qgis.models.severity.analysis import (
    CrashesToExplain,
    SeveritySettings,
    analyse,
)
from roadrisk.roadrisk_qgis.models.severity.factors import Coded, Factor, Kind
from roadrisk.roadrisk_qgis.models.severity.model import Recipe

from measure import HERE, Row, Timing, public_data, time_call, time_command, time_tool, typical

TOOL = "roadrisk:severityshap"
BERLIN = {
    "SEVERITY": "UKATEGORIE",
    "CATEGORICAL": CATEGORIES + FLAGS,
    "HOUR": "USTUNDE",
    "MONTH": "UMONAT",
}
PEER = "the paper's recipe on XGBoost and shap"


def benchmark(folder):
    yield from berlin(folder)
    yield explorer(folder)
    yield national(folder)


def berlin(folder):
    """Both sides train on two years, and explain as many crashes as there are in all three."""
    crashes = geopandas.read_file(public_data() / "berlin" / "berlin.gpkg", layer="crashes")
    # Moved a little, or the tool would know them again and not train on them.
    training = crashes[crashes.UJAHR < 2021]
    training = training.set_geometry(training.translate(50))
    paths = folder / "training.gpkg", folder / "crashes.gpkg"
    for table, path in zip((training, crashes), paths, strict=True):
        table.to_file(path)
    script = time_command(["python", HERE / "peer_severity.py", *paths])
    peer = Timing(float(script.output))

    factors = [Factor(name, name, Kind.CATEGORY) for name in CATEGORIES + FLAGS]
    factors += [Factor("USTUNDE", "USTUNDE", Kind.HOUR), Factor("UMONAT", "UMONAT", Kind.MONTH)]

    def in_memory(table):
        columns = {name: Coded(Column(name, table[name].tolist())) for name in table}
        return CrashesToExplain(
            columns["UKATEGORIE"], columns, table.to_crs(4326).get_coordinates().values
        )

    new, old = in_memory(crashes), in_memory(training)

    def fit(recipe, runs):
        settings = SeveritySettings(recipe)
        return typical(lambda: time_call(lambda: analyse(new, factors, old, settings)), runs)

    task, size = "Severity, training and explaining", f"Berlin's {len(crashes):,} crashes"
    yield Row(task, size, fit(Recipe.CALIBRATED, 3), PEER, peer, least_ratio=4)
    yield Row(f"{task}, by the paper's recipe", size, fit(Recipe.RESAMPLED, 1), PEER, peer)
    whole = time_tool(TOOL, INPUT=paths[1], TRAINING=paths[0], OUTPUT=folder / "out.gpkg", **BERLIN)
    yield Row("`severityshap`", size, whole, f"{PEER}, saving nothing", script, least_ratio=3)


def explorer(folder):
    from severity.cases import FIELDS, districts, saved

    from harness import ORIGIN, in_desktop

    crashes, fields = with_thirteen_factors(100_000, folder / "many.gpkg", FIELDS)
    outputs = {"OUTPUT": folder / "points.gpkg", "DISTRICT_OUTPUT": folder / "areas.gpkg"}
    areas = saved(districts(), folder / "districts.gpkg")
    time_tool(TOOL, INPUT=crashes, DISTRICTS=areas, DISTRICT_ID="name", **fields, **outputs)
    layers = dict(zip(("crashes", "districts"), outputs.values(), strict=True))
    seen = in_desktop(
        "severity/scenario", folder / "desktop", district_at=(ORIGIN + 4500).tolist(), **layers
    )
    slowest = Timing(max(seen["seconds"]))
    return Row("The explorer's slowest click", "100,000 crashes", slowest, "limit", Timing(0.5), 1)


def national(folder):
    from severity.cases import FIELDS, districts, saved

    crashes, fields = with_thirteen_factors(1_400_000, folder / "country.gpkg", FIELDS)
    outputs = {"OUTPUT": folder / "country-out.gpkg", "REPORT": folder / "country.html"}
    areas = saved(districts(), folder / "states.gpkg")
    timing = time_tool(TOOL, INPUT=crashes, DISTRICTS=areas, **fields, **outputs)
    return Row("`severityshap`", "1.4 million crashes, 13 factors", timing, most_megabytes=6000)


def with_thirteen_factors(count, path, fields):
    """As many as the paper has."""
    from severity.cases import frame, saved

    rng = np.random.default_rng(0)
    more = {f"code{levels}": rng.integers(levels, size=count) for levels in range(2, 9)}
    table = pandas.concat([frame(count), pandas.DataFrame(more)], axis=1)
    return saved(table, path), fields | {"CATEGORICAL": [*fields["CATEGORICAL"], *more]}
