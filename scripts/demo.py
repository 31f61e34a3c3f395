"""Run every tool on example data through qgis_process: demo.py FOLDER."""

import csv
import json
import subprocess
import sys
from pathlib import Path

from demo_maps import Map, save_index, save_project_and_maps
from smeed.fleet import simulate_fleet

ROADS, CRASHES, STATIONS, AREAS = (
    f"example.gpkg|layername={name}" for name in ("roads", "crashes", "stations", "areas")
)
WINTRY_SHARE = {
    "INPUT": "counts.gpkg",
    "VALUE": "ratio",
    "SAMPLE_SIZE": "crashes",
    "COVARIATES": ["snowfall", "lanes"],
    "LOG_COVARIATES": ["aadt"],
}
BY_AREA_AND_YEAR = {"INPUT": "yearly.gpkg", "AREA_ID": "area_id", "PERIOD": "period"}

STEPS: dict[str, dict[str, object]] = {
    "installpackages": {},
    "exampledata": {"SEGMENTS": 5000, "OUTPUT": "example.gpkg"},
    "importcrashes": {
        "INPUT": "police.csv",
        "X": "X",
        "Y": "Y",
        "CRS": "EPSG:4326",
        "SEVERITY": "KABCO",
        "SEVERITY_CODES": "fatal=K; serious=A; slight=B",
        "DATE": "CRASH_DATE",
        "OUTPUT": "imported.gpkg",
    },
    "segmentroads": {"INPUT": ROADS, "OUTPUT": "segments.gpkg"},
    "krigeweather": {
        "STATIONS": STATIONS,
        "VALUES": ["snowfall"],
        "TARGETS": "segments.gpkg",
        "OUTPUT": "weather.gpkg",
        "REPORT": "weather.html",
    },
    "countcrashes": {
        "ROADS": "weather.gpkg",
        "CRASHES": CRASHES,
        "SUBSET": "surface = 'wintry'",
        "OUTPUT": "counts.gpkg",
        "UNMATCHED": "unmatched.gpkg",
    },
    "regressionkriging": WINTRY_SHARE
    | {"OUTPUT": "hotspots.tif", "REPORT": "hotspots.html", "SUMMARY": "hotspots.json"},
    "networkkriging": WINTRY_SHARE | {"OUTPUT": "network.gpkg", "REPORT": "network.html"},
    "stationarity": WINTRY_SHARE
    | {
        "REGIONS": "quarters.gpkg",
        "REGION_ID": "quarter",
        "OUTPUT": "regions.gpkg",
        "REPORT": "regions.html",
    },
    "screennetwork": {
        "INPUT": "counts.gpkg",
        "COUNT": "crashes",
        "AADT": "aadt",
        "YEARS": 5,
        "COVARIATES": ["road_class"],
        "OUTPUT": "screening.gpkg",
        "REPORT": "screening.html",
    },
    "highinjurynetwork": {
        "ROADS": ROADS,
        "CRASHES": CRASHES,
        "WEIGHT": "if(severity = 'fatal', 10, if(severity = 'serious', 3, 1))",
        "WINDOW": 3000,
        "OUTPUT": "corridors.gpkg",
        "REPORT": "corridors.html",
    },
    "aggregatecrashes": {
        "CRASHES": CRASHES,
        "AREAS": AREAS,
        "AREA_ID": "area_id",
        "DATE": "date",
        "PERIOD": 1,
        "CLASS": "severity",
        "OUTPUT": "yearly.gpkg",
    },
    "bayesianrates": BY_AREA_AND_YEAR
    | {
        "COUNT": "crashes",
        "EXPOSURE": "daily_vkm",
        "OUTPUT": "rates.gpkg",
        "REPORT": "rates.html",
    },
    "severityshares": BY_AREA_AND_YEAR
    | {
        "CLASSES": ["n_slight", "n_serious", "n_fatal"],
        "SEVERE_CLASSES": ["n_serious", "n_fatal"],
        "OUTPUT": "shares.gpkg",
        "REPORT": "shares.html",
    },
    "smeed": {
        "INPUT": "fleet.csv",
        "DEATHS": "deaths",
        "VEHICLES": "vehicles",
        "POPULATION": "population",
        "YEAR": "year",
        "OUTPUT": "forecast.gpkg",
        "REPORT": "forecast.html",
    },
    "severityshap": {
        "INPUT": CRASHES,
        "SEVERITY": "severity",
        "CATEGORICAL": ["surface", "light"],
        "HOUR": "hour",
        "MONTH": "month",
        "ROADS": ROADS,
        "ROAD_CATEGORICAL": ["road_class"],
        "ROAD_NUMERIC": ["speed_kmh"],
        "DISTRICTS": AREAS,
        "DISTRICT_ID": "area_id",
        "OUTPUT": "explained.gpkg",
        "DISTRICT_OUTPUT": "districts.gpkg",
        "ROAD_OUTPUT": "factors.gpkg",
        "REPORT": "severity.html",
    },
}

# The project opens on the first.
MAPS = (
    Map(
        "hotspots",
        "Winter hotspots",
        "regressionkriging",
        {"Share of crashes on snow or ice": "hotspots.tif"},
        backdrop=ROADS,
    ),
    Map(
        "network",
        "Winter hotspots along the roads",
        "networkkriging",
        {"Share of crashes on snow or ice": "network.gpkg"},
    ),
    Map(
        "regions",
        "Does one model fit all regions?",
        "stationarity",
        {"Four regions": "regions.gpkg"},
        remark="One model made all regions, so none should stand out.",
    ),
    Map("screening", "Network screening", "screennetwork", {"Segments": "screening.gpkg"}),
    Map(
        "corridors",
        "High-injury network",
        "highinjurynetwork",
        {"Corridors": "corridors.gpkg"},
        backdrop=ROADS,
    ),
    Map("rates", "Crash rates", "bayesianrates", {"Latest year": "rates.gpkg"}),
    Map(
        "shares",
        "Share of serious and fatal crashes",
        "severityshares",
        {"Latest year": "shares.gpkg"},
    ),
    Map("explained", "Severity of each crash", "severityshap", {"Crashes": "explained.gpkg"}),
    Map(
        "districts",
        "Severity by district",
        "severityshap",
        {"Districts": "districts.gpkg"},
        remark="The simulation has no district effects, so none should stand out.",
    ),
    Map("factors", "Leading factor by road", "severityshap", {"Roads": "factors.gpkg"}),
    Map("forecast", "Forecast of road deaths", "smeed", {"Forecast": "forecast.gpkg"}),
    Map(
        "example",
        "The example region",
        "exampledata",
        {"Weather stations": STATIONS, "Roads": ROADS, "Areas": AREAS},
    ),
    Map("imported", "Crashes from a police table", "importcrashes", {"Severity": "imported.gpkg"}),
    Map("segments", "Road segments", "segmentroads", {"Parts of the network": "segments.gpkg"}),
    Map(
        "weather",
        "Snowfall on the roads",
        "krigeweather",
        {"Weather stations": STATIONS, "Snowfall per winter (cm)": "weather.gpkg"},
    ),
    Map(
        "counts",
        "Crashes on each segment",
        "countcrashes",
        {"Crashes not counted": "unmatched.gpkg", "Segments": "counts.gpkg"},
    ),
    Map("yearly", "Crashes in each area", "aggregatecrashes", {"Latest year": "yearly.gpkg"}),
)


def write_fleet(folder: Path) -> None:
    columns = simulate_fleet().columns
    with (folder / "fleet.csv").open("w", newline="") as file:
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        known = ([value if value == value else "" for value in row] for row in rows)
        csv.writer(file).writerows([columns, *known])


def write_police_table(folder: Path) -> None:
    """The example's crashes as an agency might publish them."""
    scale = "CASE severity WHEN 'fatal' THEN 'K' WHEN 'serious' THEN 'A' ELSE 'B' END"
    query = f"SELECT geom, date AS CRASH_DATE, {scale} AS KABCO FROM crashes"
    _convert(folder, "police.csv", "-sql", query, "-t_srs", "EPSG:4326", "-lco", "GEOMETRY=AS_XY")


def write_quarters(folder: Path) -> None:
    """The areas in four groups, which are large enough for a variogram each."""
    north = "(SELECT avg(ST_MinY(geom)) FROM areas) < ST_MinY(geom)"
    east = "(SELECT avg(ST_MinX(geom)) FROM areas) < ST_MinX(geom)"
    quarter = f"iif({north}, 'North', 'South') || iif({east}, 'east', 'west')"
    query = f"SELECT ST_Union(geom) AS geom, {quarter} AS quarter FROM areas GROUP BY quarter"
    _convert(folder, "quarters.gpkg", "-sql", query, "-nln", "quarters", "-nlt", "MULTIPOLYGON")


def _convert(folder: Path, target: str, *options: str) -> None:
    (folder / target).unlink(missing_ok=True)
    subprocess.run(["ogr2ogr", *options, target, "example.gpkg"], cwd=folder, check=True)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tables = {
        "importcrashes": write_police_table,
        "stationarity": write_quarters,
        "smeed": write_fleet,
    }
    for tool, inputs in STEPS.items():
        if tool in tables:
            tables[tool](folder)
        print(f"qgis_process run roadrisk:{tool}", flush=True)
        command = ["qgis_process", "run", f"roadrisk:{tool}", "-"]
        request = json.dumps({"inputs": inputs})
        done = subprocess.run(command, input=request, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
    save_project_and_maps(folder, MAPS)
    save_index(folder, MAPS, {tool: inputs.get("REPORT") for tool, inputs in STEPS.items()})
    print(f"Open {folder / 'index.html'} for the maps and reports. `make gui` opens the project.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
