"""States with a known truth, in square regions.

As a script it prints how often the test of stationarity raises an alarm:
python tests/simulated_states.py FEATURES REGIONS_ACROSS RUNS [KIND...]
"""

import sys

import numpy as np
import shapely

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.kriging.observations import Observations
from roadrisk.roadrisk_qgis.models.kriging.regression_kriging import (
    Fitting,
    KrigingSettings,
    fit_regression_kriging,
)
from roadrisk.roadrisk_qgis.models.simulation.fields import random_field
from roadrisk.roadrisk_qgis.models.stationarity.regions import Regions, regional_test

SIDE = 100_000.0
UNIFORM = ["normal", "weak", "no field", "heavy tails", "shares", "towns", "skewed"]
DIFFERENT = ["sill", "range", "nugget", "level", "effect"]


def squares(across=2):
    step = SIDE / across
    corners = [(x * step, y * step) for x in range(across) for y in range(across)]
    return np.array([shapely.box(x, y, x + step, y + step) for x, y in corners])


def state(kind, seed, count=800):
    """In the `DIFFERENT` kinds, the south-west quarter is the odd one."""
    rng = np.random.default_rng([seed, (UNIFORM + DIFFERENT).index(kind)])
    points = rng.uniform(0, SIDE, (count, 2))
    if kind == "towns":
        points[::2] = rng.normal(SIDE / 4, SIDE / 20, points[::2].shape).clip(0, SIDE)
    odd = (points < SIDE / 2).all(axis=1)
    field = random_field(rng, SIDE, 50_000 if kind == "weak" else 25_000)(points)
    noise, x = rng.normal(0, 0.6, count), rng.normal(size=count)
    sizes = None
    if kind in ("shares", "towns"):
        sizes = 1.0 + rng.negative_binomial(1, np.where(odd & (kind == "towns"), 0.1, 0.3))
        share = (0.25 + 0.08 * field + 0.03 * x).clip(0.01, 0.99)
        values = rng.binomial(sizes.astype(int), share) / sizes
    elif kind == "skewed":
        values = np.exp(0.5 * (field + noise))
    else:
        if kind == "range":
            field = np.where(odd, random_field(rng, SIDE, 5000)(points), field)
        if kind == "heavy tails":
            noise = 0.4 * rng.standard_t(3, count)
        field *= {"weak": 0.2, "no field": 0, "sill": 1 + odd}.get(kind, 1)
        noise *= 1 + odd * (kind == "nugget")
        values = field + noise + 0.5 * x + odd * {"level": 2, "effect": 0.4 * x}.get(kind, 0)
    return Observations("value", points, values, sizes, (Covariate("x", x),))


def regions_of(observations, across=2):
    labels = np.array([f"R{n}" for n in range(across**2)], dtype=object)
    return Regions.locate(squares(across), labels, observations.points)


def homogeneity(observations, across=2):
    fit = fit_regression_kriging(observations, KrigingSettings(fitting=Fitting.LIKELIHOOD))
    return regional_test(fit, regions_of(observations, across))[0]


if __name__ == "__main__":
    count, across, runs = map(int, sys.argv[1:4])
    for kind in sys.argv[4:] or UNIFORM + DIFFERENT:
        tests = [homogeneity(state(kind, seed, count), across) for seed in range(runs)]
        print(f"{kind}: {sum(test.p_value <= 0.05 for test in tests)} of {runs}", flush=True)
