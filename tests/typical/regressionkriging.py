OPTIONS = {
    "ENGINE": ["Built in", "PyKrige"],
    "SELECTION": ["Backward stepwise", "Keep all"],
    "TREND": ["Generalised least squares", "Ordinary least squares"],
    "VARIOGRAM": ["Best", "Spherical", "Exponential", "Gaussian"],
    "VARIOGRAM_FIT": ["Automatic", "Least squares", "Likelihood"],
}


def parameters(town, folder):
    return {
        "INPUT": town["counts"],
        "VALUE": "ratio",
        "SAMPLE_SIZE": "crashes",
        "CELL_SIZE": 500,
        "OUTPUT": folder / "out.tif",
        "FEATURES": folder / "features.gpkg",
        "REPORT": folder / "report.html",
    }


def varied(town):
    return {
        "LOG_COVARIATES": ["aadt"],
        "CATEGORICAL": ["road_class"],
        "SELECTION": 1,
        "MASK": town["areas"],
        "CELL_SIZE": 2000,
    }
