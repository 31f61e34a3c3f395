OPTIONS = {}


def parameters(town, folder):
    return {
        "ROADS": town["roads"],
        "CRASHES": town["crashes"],
        "OUTPUT": folder / "out.gpkg",
        "REPORT": folder / "report.html",
    }


def varied(town):
    return {"ROUTE": "road_class", "WEIGHT": '"hour"'}
