from importing.files import unfallatlas, write

OPTIONS = {
    "FORMAT": ["Recognise from the header", "Unfallatlas", "STATS19", "PRF", "FARS"],
    "DATE_ORDER": ["From the file", "Day first", "Month first"],
}


def parameters(town, folder):
    rows = unfallatlas(60)
    rows[5].append("one cell too many")
    return {
        "INPUT": write(folder / "crashes.csv", rows),
        "OUTPUT": folder / "out.gpkg",
        "REJECTED": folder / "rejected.gpkg",
    }
