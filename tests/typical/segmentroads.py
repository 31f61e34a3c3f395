OPTIONS = {}


def parameters(town, folder):
    return {
        "INPUT": town["roads"],
        "AADT": "aadt",
        "JUNCTIONS": folder / "junctions.gpkg",
        "OUTPUT": folder / "out.gpkg",
        "GAPS": folder / "gaps.shp",
    }


def varied(town):
    return {"MAX_LENGTH": 1000}
