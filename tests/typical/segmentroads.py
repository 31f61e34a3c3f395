OPTIONS = {}


def parameters(town, folder):
    return {"INPUT": town["roads"], "OUTPUT": folder / "out.gpkg", "GAPS": folder / "gaps.shp"}
