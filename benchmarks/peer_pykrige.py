"""PyKrige on its fastest path for local kriging: peer_pykrige.py FOLDER NUGGET SILL RANGE."""

import sys
import time
from pathlib import Path

import numpy as np
from pykrige import OrdinaryKriging

folder = Path(sys.argv[1])
parameters = dict(zip(["nugget", "psill", "range"], map(float, sys.argv[2:]), strict=True))
x, y, z = np.loadtxt(folder / "points.csv", delimiter=",", skiprows=1, unpack=True)
cells = np.loadtxt(folder / "cells.csv", delimiter=",", skiprows=1, unpack=True)
start = time.perf_counter()
kriging = OrdinaryKriging(x, y, z, "spherical", parameters)
kriging.execute("points", *cells, backend="C", n_closest_points=32)
print(time.perf_counter() - start)
