"""A simulated country's yearly deaths, vehicles and population, with years left to forecast."""

import numpy as np

from roadrisk.roadrisk_qgis.models.simulation.region import YEARS, SimulatedLayer

PAST_YEARS, FUTURE_YEARS = 25, 3
TRUE_BETA = -1.7


def simulate_fleet(seed: int = 0) -> SimulatedLayer:
    """Deaths follow Smeed's law, with 4% of yearly variation beyond that of a Poisson count."""
    rng = np.random.default_rng(seed)
    year = np.arange(YEARS.stop - PAST_YEARS, YEARS.stop + FUTURE_YEARS)
    population = (3e6 * np.exp(rng.normal(0.004, 0.002, len(year)).cumsum())).round()
    vehicles = (0.15 * population * np.exp(rng.normal(0.045, 0.025, len(year)).cumsum())).round()
    expected = 6e-5 * vehicles * (vehicles / population) ** TRUE_BETA
    deaths = rng.poisson(expected * rng.lognormal(0, 0.04, len(year)))
    columns = {
        "year": year,
        "deaths": np.where(year < YEARS.stop, deaths, np.nan),
        "vehicles": vehicles.astype(np.int64),
        "population": population.astype(np.int64),
        "true_mean": expected,
    }
    return SimulatedLayer(np.full(len(year), None), columns)
