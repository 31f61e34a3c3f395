OPTIONS = {
    "METHOD": ["Network field", "Shortest path"],
    "SELECTION": ["Backward stepwise", "Keep all"],
    "TREND": ["Generalised least squares", "Ordinary least squares"],
    "VARIOGRAM": ["Best", "Spherical", "Exponential", "Gaussian"],
}


def parameters(town, folder):
    return {
        "INPUT": town["counts"],
        "VALUE": "ratio",
        "SAMPLE_SIZE": "crashes",
        "CELL_SIZE": 200,
        "OUTPUT": folder / "out.gpkg",
        "RASTER": folder / "out.tif",
        "REPORT": folder / "report.html",
    }


def varied(town):
    return {"COVARIATES": ["snowfall"], "CELL_SIZE": 1000}
