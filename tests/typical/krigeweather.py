OPTIONS = {"PERIOD": ["Whole time", "Year", "Month", "Week", "Day"]}


def parameters(town, folder):
    return {
        "STATIONS": town["stations"],
        "VALUES": ["snowfall", "air_temp"],
        "TARGETS": town["roads"],
        "CELL_SIZE": 500,
        "OUTPUT": folder / "out.gpkg",
        "RASTER": folder / "weather.tif",
        "REPORT": folder / "report.html",
    }


def varied(town):
    return {"STATION_ID": "station_id", "VALUES": ["snowfall"], "CELL_SIZE": 2000}
