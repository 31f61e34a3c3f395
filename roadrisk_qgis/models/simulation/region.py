"""A simulated region: roads, crashes, weather stations and areas, with their true values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ..arrays import Floats, Geometries
from ..dates import later
from .fields import Surface, random_field
from .network import CLASSES, MOTORWAY, SPACING, Network, simulate_network

EPSG = 32615
YEARS = range(2019, 2024)
CRASHES_PER_SEGMENT = 5.5
_ORIGIN = np.array([500_000.0, 4_650_000.0])
_OFF_ROAD_SHARE = 0.02
_MOST_DAILY_STATIONS = 20


@dataclass(frozen=True)
class SimulatedLayer:
    """Geometries, and a value of each column for each of them."""

    geometry: Geometries
    columns: dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Region:
    """The layers of one simulated region. `readings` is the daily weather at some stations."""

    roads: SimulatedLayer
    crashes: SimulatedLayer
    stations: SimulatedLayer
    areas: SimulatedLayer
    readings: SimulatedLayer


@dataclass(frozen=True)
class _Climate:
    relief: Surface
    snow_belt: Surface

    def elevation(self, points: Floats) -> Floats:
        return 320 + 70 * self.relief(points)

    def snowfall(self, points: Floats) -> Floats:
        return np.maximum(85 + 9 * self.relief(points) + 14 * self.snow_belt(points), 0)

    def temperature(self, points: Floats) -> Floats:
        return 1.5 - 0.0065 * self.elevation(points) - 0.6 * self.snow_belt(points)


def simulate_region(segments: int, crashes: int | None = None, seed: int = 0) -> Region:
    """A region of `segments` roads. By default each has `CRASHES_PER_SEGMENT` on average.

    A road's expected crashes go as traffic^0.6 * length^0.8, times a smooth and a gamma factor.
    """
    rng = np.random.default_rng(seed)
    network = simulate_network(rng, segments)
    side = network.side
    climate = _Climate(*(random_field(rng, side, side * r, smooth=True) for r in (0.3, 0.7)))
    count = round(CRASHES_PER_SEGMENT * segments) if crashes is None else crashes
    roads = _roads(rng, network, climate, count)
    crash_table = _crashes(rng, network, roads, count)
    stations, areas = _stations(rng, network, climate), _areas(rng, network, roads)
    readings = _readings(np.random.default_rng([seed, 1]), network, stations)
    return Region(roads, crash_table, stations, areas, readings)


def _on_map(network: Network, points: Floats) -> Floats:
    return np.asarray((points - network.side / 2 + _ORIGIN).round(2))


def _roads(
    rng: np.random.Generator, network: Network, climate: _Climate, crashes: int
) -> SimulatedLayer:
    kind, urban, middle = network.road_class, network.urban, network.midpoints
    count = len(kind)
    traffic = np.array([24_000, 7000, 2400, 700])[kind] * (1 + 3 * urban)
    aadt = np.round(traffic * rng.lognormal(0, 0.35, count), -1)
    speed = np.where((urban > 0.4) & (kind != MOTORWAY), 50, np.array([120, 100, 80, 70])[kind])

    danger = random_field(rng, network.side, 6 * SPACING)(middle)
    expected = aadt**0.6 * network.lengths**0.8 * np.exp(0.3 * danger) * rng.gamma(8, 1 / 8, count)
    snowfall = climate.snowfall(middle)
    icing = random_field(rng, network.side, np.clip(network.side / 4, 6 * SPACING, 30 * SPACING))
    share = 0.3 + 0.03 * (np.log(aadt) - 7.5) + 0.003 * (snowfall - 85) + 0.08 * icing(middle)
    columns = {
        "road_id": np.arange(1, count + 1),
        "road_class": CLASSES[kind],
        "aadt": aadt.astype(np.int64),
        "lanes": np.where((kind == MOTORWAY) | (aadt > 15_000), 4, 2),
        "speed_kmh": speed,
        "snowfall": snowfall.round(1),
        "true_ratio": share.clip(0.01, 0.99),
        "true_mean": expected * crashes / expected.sum(),
    }
    return SimulatedLayer(shapely.linestrings(_on_map(network, network.vertices)), columns)


def _crashes(
    rng: np.random.Generator, network: Network, roads: SimulatedLayer, count: int
) -> SimulatedLayer:
    expected = roads.columns["true_mean"]
    road = np.repeat(np.arange(len(expected)), rng.multinomial(count, expected / expected.sum()))
    leg, fraction = rng.integers(0, 3, count), rng.random((count, 1))
    start, stop = network.vertices[road, leg], network.vertices[road, leg + 1]
    misplaced = rng.random((count, 1)) < _OFF_ROAD_SHARE
    error = rng.normal(0, np.where(misplaced, 120, 4), (count, 2))

    wintry = rng.random(count) < roads.columns["true_ratio"][road]
    wet = ~wintry & (rng.random(count) < 0.22)
    surface = np.select([wintry, wet], [2, 1], 0)
    cold_month = rng.choice([10, 11, 12, 1, 2, 3], count, p=[0.02, 0.1, 0.26, 0.29, 0.23, 0.1])
    month = np.where(wintry, cold_month, rng.integers(1, 13, count))
    year = rng.integers(YEARS.start, YEARS.stop, count)
    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = (later(first, 1).astype("datetime64[D]") - first).astype(int)
    rush = rng.choice([8.0, 13.0, 17.0], count, p=[0.25, 0.4, 0.35])
    hour = np.floor(rng.normal(rush, np.where(rush == 13, 6, 1.6))).astype(np.int64) % 24
    after_sunset = np.abs(hour + 0.5 - 12.5) - (6 - 1.7 * np.cos((month - 0.3) * np.pi / 6))
    light = np.digitize(after_sunset, [-0.3, 0.7])

    fast = (roads.columns["speed_kmh"][road] - 70) / 30
    harm = 0.5 * fast + np.where(light == 2, 0.4, 0) - np.where(wintry, 0.3, 0)
    harm += rng.logistic(size=count)
    columns = {
        "road_id": road + 1,
        "date": later(first.astype("datetime64[D]"), rng.integers(0, days)),
        "year": year,
        "month": month,
        "hour": hour,
        "surface": np.array(["dry", "wet", "wintry"], dtype=object)[surface],
        "light": np.array(["day", "twilight", "dark"], dtype=object)[light],
        "severity": np.array(["slight", "serious", "fatal"], dtype=object)[
            np.digitize(harm, [2, 4.5])
        ],
    }
    places = _on_map(network, start + fraction * (stop - start) + error)
    by_date = np.argsort(columns["date"], kind="stable")
    return SimulatedLayer(
        shapely.points(places[by_date]), {k: v[by_date] for k, v in columns.items()}
    )


def _stations(rng: np.random.Generator, network: Network, climate: _Climate) -> SimulatedLayer:
    count = int(np.clip(np.sqrt(len(network.urban)), 15, 1000))
    places = rng.uniform(0, network.side, (count, 2))
    snowfall, temperature = climate.snowfall(places), climate.temperature(places)
    columns = {
        "station_id": np.array([f"S{number + 1:03}" for number in range(count)], dtype=object),
        "elevation": climate.elevation(places).round(),
        "snowfall": np.maximum(snowfall + rng.normal(0, 3, count), 0).round(1),
        "air_temp": (temperature + rng.normal(0, 0.15, count)).round(2),
        "true_snow": snowfall,
        "true_temp": temperature,
    }
    return SimulatedLayer(shapely.points(_on_map(network, places)), columns)


def _readings(
    rng: np.random.Generator, network: Network, stations: SimulatedLayer
) -> SimulatedLayer:
    """Daily weather at some of the stations. The first two are often off."""
    count = min(len(stations.geometry), _MOST_DAILY_STATIONS)
    days = np.arange(f"{YEARS.start}", f"{YEARS.stop}", dtype="datetime64[D]")
    places = shapely.get_coordinates(stations.geometry[:count])
    apart = np.linalg.norm(places[:, None] - places, axis=2) / network.side
    spread = np.linalg.cholesky(np.exp(-1.5 * apart) + 1e-9 * np.eye(count))
    warmth, wetness = rng.standard_normal((2, len(days), count)) @ spread.T
    spells = np.convolve(rng.normal(0, 2, len(days) + 4), np.full(5, 0.4), "valid")
    season = 10 - 12 * np.cos((np.arange(len(days)) - 15) * 2 * np.pi / 365.25) + spells
    temperature = season[:, None] + stations.columns["true_temp"][:count] + 0.8 * warmth
    fronts = rng.normal(-0.6, 1.2, (len(days), 1))
    precipitation = 5 * np.maximum(fronts + 0.6 * wetness, 0) ** 1.5

    measured = (temperature + rng.normal(0, 0.2, temperature.shape)).round(1)
    measured[rng.random(measured.shape) < 0.01] = np.nan
    off = np.where(np.arange(count) < 2, 0.45, 0.03)
    day, station = np.nonzero(rng.random(measured.shape) >= off)
    columns = {
        "station_id": stations.columns["station_id"][station],
        "date": days[day],
        "elevation": stations.columns["elevation"][station],
        "air_temp": measured[day, station],
        "precip": precipitation[day, station].round(1),
        "true_temp": temperature[day, station],
    }
    return SimulatedLayer(stations.geometry[station], columns)


def _areas(rng: np.random.Generator, network: Network, roads: SimulatedLayer) -> SimulatedLayer:
    count = int(np.clip(len(network.urban) // 80, 4, 3000))
    middles = _on_map(network, network.midpoints)
    seats = shapely.multipoints(middles[rng.choice(len(middles), count, replace=False)])
    frame = shapely.box(
        *(shapely.total_bounds(roads.geometry) + np.array([-1, -1, 1, 1]) * SPACING)
    )
    cells = shapely.intersection(
        shapely.get_parts(shapely.voronoi_polygons(seats, extend_to=frame)), frame
    )
    road, area = shapely.STRtree(cells).query(shapely.points(middles), "intersects")

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(area, values[road], count), dtype=float)

    columns = {
        "area_id": np.array([f"A{number + 1:04}" for number in range(count)], dtype=object),
        "population": total(25 + 600 * network.urban**2).round().astype(np.int64),
        "daily_vkm": total(roads.columns["aadt"] * network.lengths / 1000).round(),
        "true_mean": total(roads.columns["true_mean"]),
    }
    return SimulatedLayer(cells, columns)
