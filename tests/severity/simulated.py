"""Crashes whose severity follows a known law, in a grid of districts of which two are special."""

from dataclasses import dataclass

import numpy as np
import shapely

from roadrisk.roadrisk_qgis.models.arrays import Floats, Geometries, Ints, Labels

SIDE, ACROSS = 3000.0, 3
PLANTED, CROWDED = "D5", "D1"
"""Where bicycle crashes are more severe, and where they are only more common."""
_COLLISIONS = np.array(["rear end", "turning", "crossing", "run off", "head on"], dtype=object)
_COLLISION_EFFECTS = np.array([-0.7, 0.0, 0.2, 0.6, 1.0])


@dataclass(frozen=True)
class SimulatedCrashes:
    places: Floats
    """In metres."""
    columns: dict[str, Floats | Ints | Labels]
    p_severe: Floats
    district_names: Labels
    district_shapes: Geometries


def simulate_crashes(count: int, seed: int = 0, planted: float = 1.2) -> SimulatedCrashes:
    """An ordered logit. In PLANTED, a bicycle adds `planted` to the log-odds of a worse class."""
    rng = np.random.default_rng(seed)
    places = rng.uniform(0, SIDE * ACROSS, (count, 2))
    names = np.array([f"D{number + 1}" for number in range(ACROSS**2)], dtype=object)
    district = names[(places // SIDE).astype(int) @ [1, ACROSS]]
    bicycle = rng.random(count) < np.where(district == CROWDED, 0.7, 0.25)
    collision = rng.choice(len(_COLLISIONS), count, p=[0.3, 0.25, 0.25, 0.12, 0.08])
    speed = rng.choice([30, 50, 70, 100], count, p=[0.3, 0.45, 0.15, 0.1])
    hour, month = rng.integers(0, 24, count), rng.integers(1, 13, count)
    harm = _COLLISION_EFFECTS[collision] + (speed - 50) / 50 + 0.3 * np.cos(hour * np.pi / 12)
    harm += bicycle * (0.6 + planted * (district == PLANTED))
    severity = np.digitize(harm + rng.logistic(size=count), [2.0, 4.8])
    columns: dict[str, Floats | Ints | Labels] = {
        "severity": np.array(["slight", "serious", "fatal"], dtype=object)[severity],
        "bicycle": bicycle.astype(np.int64),
        "collision": _COLLISIONS[collision],
        "surface": np.array(["dry", "wet"], dtype=object)[(rng.random(count) < 0.3).astype(int)],
        "speed": speed,
        "hour": hour,
        "month": month,
    }
    north, east = np.array(np.divmod(np.arange(ACROSS**2), ACROSS)) * SIDE
    shapes = shapely.box(east, north, east + SIDE, north + SIDE)
    return SimulatedCrashes(places, columns, 1 / (1 + np.exp(2.0 - harm)), names, shapes)
