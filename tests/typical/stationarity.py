OPTIONS = {
    "SELECTION": ["Backward stepwise", "Keep all"],
    "VARIOGRAM": ["Best", "Spherical", "Exponential", "Gaussian"],
}


def parameters(town, folder):
    return {
        "INPUT": town["counts"],
        "VALUE": "ratio",
        "SAMPLE_SIZE": "crashes",
        "REGIONS": town["areas"],
        "REGION_ID": "area_id",
        "OUTPUT": folder / "out.gpkg",
        "REPORT": folder / "report.html",
    }
