OPTIONS = {"RECIPE": ["Calibrated", "SMOTE and undersampling"]}


def parameters(town, folder):
    return {
        "INPUT": town["crashes"],
        "SEVERITY": "severity",
        "CATEGORICAL": ["surface", "light"],
        "HOUR": "hour",
        "DISTRICTS": town["areas"],
        "ROADS": town["roads"],
        "OUTPUT": folder / "out.gpkg",
        "DISTRICT_OUTPUT": folder / "districts.gpkg",
        "ROAD_OUTPUT": folder / "roads.gpkg",
        "MODEL_OUTPUT": folder / "model.json",
        "SUMMARY": folder / "summary.json",
    }


def varied(town):
    return {"CATEGORICAL": ["surface"], "DISTRICT_ID": "area_id", "ROAD_NUMERIC": ["speed_kmh"]}
