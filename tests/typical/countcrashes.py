OPTIONS = {}


def parameters(town, folder):
    return {
        "ROADS": town["roads"],
        "CRASHES": town["crashes"],
        "OUTPUT": folder / "out.gpkg",
        "MATCHED": folder / "matched.gpkg",
    }


def varied(town):
    return {"SUBSET": "\"surface\" = 'wintry'", "WEIGHT": '"hour"'}
