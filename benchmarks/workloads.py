"""A run of every tool on a simulated region of any size. Each needs those before it."""

from pathlib import Path

import geopandas
import pandas
import shapely
from importing import files as crash_files
from smeed.fleet import simulate_fleet

from roadrisk.roadrisk_qgis.models.simulation.region import CRASHES_PER_SEGMENT

SIZES = {"town": 500, "state": 20_000, "ten states": 200_000}
"""Segments. Each has 5.5 crashes on average."""
SEED = 23

Inputs = dict[str, object]


def workloads(folder: Path, segments: int, crash_count: int | None = None) -> dict[str, Inputs]:
    folder.mkdir(parents=True, exist_ok=True)
    crash_count = crash_count or round(CRASHES_PER_SEGMENT * segments)
    region = folder / "region.gpkg"
    roads, crashes, stations, areas = (
        f"{region}|layername={name}" for name in ("roads", "crashes", "stations", "areas")
    )
    counts, years = folder / "countcrashes.gpkg", folder / "aggregatecrashes.gpkg"
    share = {
        "INPUT": counts,
        "VALUE": "ratio",
        "SAMPLE_SIZE": "crashes",
        "COVARIATES": ["snowfall", "road_class"],
        "LOG_COVARIATES": ["aadt"],
    }
    by_year = {"INPUT": years, "PERIOD": "period", "AREA_ID": "area_id"}
    preparing: dict[str, Inputs] = {
        "exampledata": {
            "SEGMENTS": segments,
            "CRASHES": crash_count,
            "SEED": SEED,
            "OUTPUT": region,
        },
        "importcrashes": {"INPUT": _agency_file(folder, crash_count)},
        "segmentroads": {"INPUT": roads},
        "countcrashes": {
            "ROADS": folder / "segmentroads.gpkg",
            "CRASHES": crashes,
            "SUBSET": "surface = 'wintry'",
        },
        "aggregatecrashes": {
            "CRASHES": crashes,
            "AREAS": areas,
            "AREA_ID": "area_id",
            "DATE": "date",
            "PERIOD": 1,
            "CLASS": "severity",
        },
    }
    modelling: dict[str, Inputs] = {
        "krigeweather": {
            "STATIONS": stations,
            "VALUES": ["snowfall", "air_temp"],
            "TARGETS": roads,
        },
        "regressionkriging": share | {"OUTPUT": folder / "hotspots.tif"},
        "networkkriging": share,
        "stationarity": share | {"REGIONS": _quarters(folder, segments)},
        "screennetwork": {"INPUT": counts, "COUNT": "crashes", "AADT": "aadt", "YEARS": 5},
        "highinjurynetwork": {"ROADS": roads, "CRASHES": crashes},
        "bayesianrates": by_year | {"COUNT": "crashes", "EXPOSURE": "daily_vkm"},
        "severityshares": by_year | {"CLASSES": ["n_slight", "n_serious", "n_fatal"]},
        "smeed": {
            "INPUT": _fleets(folder, segments),
            "DEATHS": "deaths",
            "VEHICLES": "vehicles",
            "POPULATION": "population",
            "YEAR": "year",
            "GROUP": "region",
        },
        "severityshap": {
            "INPUT": crashes,
            "SEVERITY": "severity",
            "CATEGORICAL": ["surface", "light"],
            "HOUR": "hour",
            "MONTH": "month",
            "DISTRICTS": areas,
            "DISTRICT_OUTPUT": folder / "districts.gpkg",
        },
    }
    reported = {tool: {"REPORT": folder / f"{tool}.html"} | run for tool, run in modelling.items()}
    return {
        tool: {"OUTPUT": folder / f"{tool}.gpkg"} | run
        for tool, run in (preparing | reported).items()
    }


def _agency_file(folder: Path, count: int) -> Path:
    return crash_files.write(folder / "agency.csv", crash_files.unfallatlas(count, seed=SEED))


def _quarters(folder: Path, segments: int) -> Path:
    """The region's four quarters, which meet at its centre whatever its size."""
    x, y, far = 500_000, 4_650_000, 1000 * segments**0.5 + 20_000
    boxes = [shapely.box(x, y, x + dx, y + dy) for dx in (-far, far) for dy in (-far, far)]
    geopandas.GeoSeries(boxes, crs="EPSG:32615").to_file(folder / "quarters.gpkg")
    return folder / "quarters.gpkg"


def _fleets(folder: Path, segments: int) -> Path:
    """A yearly series for each 200 segments."""
    tables = [
        pandas.DataFrame(simulate_fleet(seed=region).columns).assign(region=region)
        for region in range(segments // 200)
    ]
    pandas.concat(tables).to_csv(folder / "fleets.csv", index=False)
    return folder / "fleets.csv"
