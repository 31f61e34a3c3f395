"""Invented crash tables in the agencies' layouts, as rows of text with the header first."""

import csv
import io

import numpy as np


def unfallatlas(count, year=2020, seed=0):
    """Crashes with pedestrians are more often serious."""
    random = np.random.default_rng([seed, year])

    def codes(low, high):
        return random.integers(low, high + 1, count)

    walking = random.random(count) < 0.3
    columns = {
        "OBJECTID": range(1, count + 1),
        "ULAND": ["05"] * count,
        "STRASSE": random.choice(["Große Straße", "Am Südtor; Ost", 'Der "Ring"'], count),
        "UJAHR": [year] * count,
        "UMONAT": [f"{month:02}" for month in codes(1, 12)],
        "USTUNDE": codes(0, 23),
        "UWOCHENTAG": codes(1, 7),
        "UKATEGORIE": np.where(random.random(count) < 0.1 + 0.6 * walking, 2, 3),
        "UART": codes(0, 9),
        "UTYP1": codes(1, 7),
        "ULICHTVERH": codes(0, 2),
        "IstFuss": walking.astype(int),
        "USTRZUSTAND": codes(0, 2),
        "XGCSWGS84": [f"{x:.6f}".replace(".", ",") for x in random.uniform(7, 7.2, count)],
        "YGCSWGS84": [f"{y:.6f}".replace(".", ",") for y in random.uniform(51, 51.2, count)],
    }
    return [list(columns), *([*map(str, row)] for row in zip(*columns.values(), strict=True))]


def as_bytes(rows, separator=";", encoding="utf-8", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue().encode(encoding)


def write(path, rows, **spelling):
    path.write_bytes(as_bytes(rows, **spelling))
    return path
