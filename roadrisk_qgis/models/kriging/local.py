"""The kernel under prediction, leave-one-out and the likelihood: many small kriging systems.

One system of 32 unknowns is too small for vector instructions, so `_LANES` systems are solved
in step, with the lane as the innermost index of every array.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel

SPHERICAL, EXPONENTIAL, GAUSSIAN = range(3)
_LANES = 64  # With 32 or fewer, LLVM unrolls the lane loops instead of vectorising them.
_NOWHERE = 1e9
"""Ranges away from the target, where a missing neighbour is put so that it gets no weight."""


@kernel
def correlate(model: int, squares: Floats) -> None:
    """Replace squared distances, in units of the practical range, by correlations."""
    if model == SPHERICAL:
        for i in range(len(squares)):
            h = np.sqrt(squares[i] if squares[i] < 1.0 else 1.0)
            squares[i] = 1.0 - h * (1.5 - 0.5 * h * h)
    elif model == EXPONENTIAL:
        for i in range(len(squares)):
            squares[i] = _decay(3.0 * np.sqrt(squares[i]))
    else:
        for i in range(len(squares)):
            squares[i] = _decay(3.0 * squares[i])


@kernel
def _decay(x: float) -> float:
    """exp(-x) within 1e-14, as (exp(-x / 32))^32: a call to libm would stop vectorisation."""
    t = (x if x < 40.0 else 40.0) * (-1 / 32)
    value = 1 / 5040 + t * (1 / 40320 + t * (1 / 362880 + t * (1 / 3628800 + t / 39916800)))
    value = 1 / 24 + t * (1 / 120 + t * (1 / 720 + t * value))
    value = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * value)))
    for _ in range(5):
        value *= value
    return value


@kernel
def condition(
    points: Floats,
    noise: Floats,
    columns: Floats,
    targets: Floats,
    neighbours: Ints,
    model: int,
    partial_sill: float,
    reach: float,
) -> tuple[Floats, Floats]:
    """Simple kriging of every column at each target, from its neighbours (-1: none).

    With K = C + diag(noise) among the neighbours and c their covariance with the target, the
    weights are w = K^-1 c. Returns w' columns, and the variance partial_sill - w' c.
    """
    count = neighbours.shape[1]
    kriged = np.zeros((len(targets), columns.shape[1]))
    variance = np.empty(len(targets))
    # The target is the last row, so the factor's last row is L^-1 c. Rows are packed triangular.
    flat = np.empty((count + 1) * (count + 2) // 2 * _LANES)
    system = flat.reshape((-1, _LANES))
    x, y = np.zeros((count + 1, _LANES)), np.zeros((count + 1, _LANES))
    ridge = np.zeros((count + 1, _LANES))
    last = count * (count + 1) // 2
    for start in range(0, len(targets), _LANES):
        lanes = min(_LANES, len(targets) - start)
        for lane in range(_LANES):
            target = start + min(lane, lanes - 1)
            for i in range(count):
                point = neighbours[target, i]
                x[i, lane] = (points[point, 0] - targets[target, 0]) / reach
                y[i, lane] = (points[point, 1] - targets[target, 1]) / reach
                ridge[i, lane] = noise[point] / partial_sill
                if point < 0:
                    x[i, lane], ridge[i, lane] = _NOWHERE, 1.0
        _fill_squares(system, x, y)
        correlate(model, flat)
        _factorise(system, ridge)
        _back_substitute(system, count)
        for lane in range(lanes):
            variance[start + lane] = partial_sill * max(system[last + count, lane], 0.0)
            for column in range(columns.shape[1]):
                total = 0.0
                for i in range(count):
                    total += system[last + i, lane] * columns[neighbours[start + lane, i], column]
                kriged[start + lane, column] = total
    return kriged, variance


@kernel
def _fill_squares(system: Floats, x: Floats, y: Floats) -> None:
    for i in range(len(x)):
        row = i * (i + 1) // 2
        for j in range(i + 1):
            for lane in range(system.shape[1]):
                across, up = x[i, lane] - x[j, lane], y[i, lane] - y[j, lane]
                system[row + j, lane] = across * across + up * up


@kernel
def _factorise(system: Floats, ridge: Floats) -> None:
    """Cholesky in place, with reciprocals on the diagonal; the last pivot is left as it is."""
    size = len(ridge)
    total = np.empty(_LANES)
    for i in range(size):
        row = i * (i + 1) // 2
        for j in range(i + 1):
            other = j * (j + 1) // 2
            for lane in range(_LANES):
                total[lane] = system[row + j, lane]
            for k in range(j):
                for lane in range(_LANES):
                    total[lane] -= system[row + k, lane] * system[other + k, lane]
            if j < i:
                for lane in range(_LANES):
                    total[lane] *= system[other + j, lane]
            elif i < size - 1:
                for lane in range(_LANES):
                    total[lane] = 1.0 / np.sqrt(total[lane] + ridge[i, lane])
            for lane in range(_LANES):
                system[row + j, lane] = total[lane]


@kernel
def _back_substitute(system: Floats, count: int) -> None:
    """Turn the last row from L^-1 c into the weights."""
    last = count * (count + 1) // 2
    total = np.empty(_LANES)
    for j in range(count - 1, -1, -1):
        for lane in range(_LANES):
            total[lane] = system[last + j, lane]
        for i in range(j + 1, count):
            for lane in range(_LANES):
                total[lane] -= system[i * (i + 1) // 2 + j, lane] * system[last + i, lane]
        for lane in range(_LANES):
            total[lane] *= system[j * (j + 3) // 2, lane]
        for lane in range(_LANES):
            system[last + j, lane] = total[lane]
