"""The published severity recipe, written plainly on pandas, scikit-learn, XGBoost and shap.

Usage: peer_severity.py TRAINING CRASHES. Prints the seconds that training and explaining took.
"""

import sys
import time

import geopandas
import numpy as np
import pandas
import shap
import xgboost
from sklearn.neighbors import NearestNeighbors

CATEGORIES = ["UART", "UTYP1", "ULICHTVERH", "USTRZUSTAND", "UWOCHENTAG"]
FLAGS = ["IstRad", "IstPKW", "IstFuss", "IstKrad", "IstGkfz", "IstSonstige"]


def train_and_explain(training, crashes):
    both, rng = pandas.concat([training, crashes]), np.random.default_rng(0)
    table = pandas.get_dummies(both[CATEGORIES + FLAGS], columns=CATEGORIES)
    for field, period in (("USTUNDE", 24), ("UMONAT", 12)):
        table[f"{field}_sin"] = np.sin(2 * np.pi * both[field] / period)
        table[f"{field}_cos"] = np.cos(2 * np.pi * both[field] / period)
    known, new = np.split(table.to_numpy(float), [len(training)])
    fatal, *others = (known[training.UKATEGORIE.to_numpy() == code] for code in (1, 2, 3))
    nearest = NearestNeighbors(n_neighbors=5).fit(fatal).kneighbors(return_distance=False)
    start = rng.integers(len(fatal), size=9 * len(fatal))
    step = fatal[nearest[start, rng.integers(5, size=len(start))]] - fatal[start]
    fatal = np.vstack([fatal, fatal[start] + rng.random((len(start), 1)) * step])
    rows = np.vstack([fatal, *(rng.choice(rest, len(fatal), replace=False) for rest in others)])
    model = xgboost.XGBClassifier(
        n_estimators=500,
        max_depth=4,
        learning_rate=0.015,
        subsample=0.8,
        colsample_bytree=0.6,
        reg_alpha=0.1,
        reg_lambda=1,
    ).fit(rows, np.repeat([0, 1, 2], len(fatal)))
    values = shap.TreeExplainer(model).shap_values(new)
    fields = table.columns.str.split("_").str[0]
    return model.predict_proba(new), {f: values[:, fields == f].sum(axis=1) for f in set(fields)}


if __name__ == "__main__":
    layers = [geopandas.read_file(path) for path in sys.argv[1:]]
    began = time.perf_counter()
    train_and_explain(*layers)
    print(time.perf_counter() - began)
