OPTIONS = {
    "LENGTH_TERM": ["Fitted", "Proportional"],
    "LENGTH_UNIT": ["Metres", "Kilometres", "Miles", "Feet"],
    "METHOD": ["Network", "Empirical Bayes"],
}


def parameters(town, folder):
    return {
        "INPUT": town["counts"],
        "COUNT": "crashes",
        "AADT": "aadt",
        "YEARS": 5,
        "OUTPUT": folder / "out.gpkg",
        "REPORT": folder / "report.html",
    }


def varied(town):
    return {"COVARIATES": ["snowfall"], "LABEL": "road_class"}
