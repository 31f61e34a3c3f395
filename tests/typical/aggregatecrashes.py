OPTIONS = {"PERIOD": ["Whole", "Year", "Month", "Week", "Day"]}


def parameters(town, folder):
    return {
        "CRASHES": town["crashes"],
        "AREAS": town["areas"],
        "AREA_ID": "area_id",
        "DATE": "date",
        "PERIOD": 1,
        "CLASS": "severity",
        "OUTPUT": folder / "out.gpkg",
        "UNMATCHED": folder / "unmatched.gpkg",
    }


def varied(town):
    return {"SUM_FIELDS": ["hour"]}
