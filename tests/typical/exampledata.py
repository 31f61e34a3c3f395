OPTIONS = {}


def parameters(town, folder):
    return {"SEGMENTS": 300, "OUTPUT": folder / "out.gpkg"}
