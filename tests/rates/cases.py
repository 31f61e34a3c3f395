"""Simulated counts with known rates, for the tests and the benchmark of Bayesian rates."""

import numpy as np
import shapely

from roadrisk.roadrisk_qgis.models.design import Covariate
from roadrisk.roadrisk_qgis.models.parsing import Column
from roadrisk.roadrisk_qgis.models.periods import Periods
from roadrisk.roadrisk_qgis.models.rates.observations import RateObservations

SOCIAL = ["density", "cars", "roads"]
WEATHER = ["temperature", "humidity", "rain"]
_AS_PUBLISHED = {"COUNT": "crashes", "FAMILY": 1, "SPATIAL": 1, "TEMPORAL": 1, "SAMPLES": 2000}
COUNTY_MODELS = _AS_PUBLISHED | {
    "COVARIATES": SOCIAL,
    "EXTRA_COVARIATES": WEATHER,
    "ZSCORE_COVARIATES": WEATHER[:2],
    "LOG1P_COVARIATES": [*SOCIAL, "rain"],
    "INTERCEPT_MEAN": 3.0,
    "INTERCEPT_SD": 0.3,
    "COEFFICIENT_SD": 0.2,
    "MAX_LOG_COUNT": 6.7,
}
WEEKLY_MODELS = _AS_PUBLISHED | {
    "COVARIATES": WEATHER,
    "EXTRA_COVARIATES": SOCIAL,
    "ZSCORE_COVARIATES": WEATHER[:2],
    "LOG1P_COVARIATES": ["rain"],
    "MINMAX_COVARIATES": SOCIAL,
    "INTERCEPT_MEAN": 2.0,
    "INTERCEPT_SD": 0.5,
    "COEFFICIENT_SD": 0.15,
    "MAX_LOG_COUNT": 6.8,
}


def squares(side, origin=(500_000.0, 5_500_000.0)):
    """side × side areas of 1 km, row by row."""
    y, x = 1000.0 * np.array(np.divmod(np.arange(side * side), side)) + np.array(origin)[::-1, None]
    return shapely.box(x, y, x + 1000, y + 1000)


def smooth_field(rng, side):
    """A few long waves, with SD 1."""
    y, x = np.divmod(np.arange(side * side), side)
    waves = [np.cos(a * x + b * y + 9 * c) for a, b, c in rng.normal(0, 5 / side, (8, 3))]
    field = np.sum(waves, axis=0)
    return (field - field.mean()) / field.std()


def observations(counts, exposure=None, time=None, polygons=None, area=None, **covariates):
    return RateObservations(
        Column("count", np.asarray(counts, dtype=float).tolist()),
        {} if exposure is None else {"exposure": Column("exposure", exposure.tolist())},
        [Covariate(name, values) for name, values in covariates.items()],
        periods=None if time is None else Periods(time * 1.0, list(map(str, time))),
        area=area,
        polygons=polygons,
    )


def county_years(rng):
    """380 counties by 4 years, like Poland's: overdispersed, and with a capital over the clamp."""
    size = np.append(rng.normal(10.8, 0.55, 379), 14.2)
    density = rng.normal(4.9 + 0.6 * (size - 10.8), 1.0)
    roads = rng.normal(4.6 + 0.45 * (density - 4.9), 0.3)
    size, density, roads = np.tile([size, density, roads], 4) + rng.normal(0, 0.01, (3, 1520))
    temperature, humidity = rng.normal(0, 1, (2, 1520))
    log_mean = -7.0 + 0.98 * size + 0.1 * density - 0.06 * roads + 0.05 * temperature
    return {
        "crashes": rng.poisson(np.exp(log_mean + rng.normal(0, 0.3, 1520))),
        "density": np.expm1(density),
        "cars": np.expm1(size),
        "roads": np.expm1(roads),
        "temperature": 9.5 + 0.8 * temperature,
        "humidity": 77 + 2.5 * humidity,
        "rain": rng.lognormal(6.4, 0.2, 1520),
    }


def national_weeks(rng):
    year, season = np.arange(208) // 52, -np.cos(np.arange(208) * 2 * np.pi / 52)
    temperature = 9 + 10 * season + rng.normal(0, 2.5, 208)
    return {
        "crashes": rng.poisson(np.exp(5.85 + 0.025 * temperature - 0.03 * year)),
        "temperature": temperature,
        "humidity": 77 - 8 * season + rng.normal(0, 5, 208),
        "rain": rng.gamma(1.5, 3000, 208),
        "density": np.array([122.0, 121.2, 120.8, 120.0])[year],
        "cars": np.array([25.1e6, 25.9e6, 26.5e6, 27.2e6])[year],
        "roads": np.array([100.2, 101.0, 102.4, 102.6])[year],
    }
