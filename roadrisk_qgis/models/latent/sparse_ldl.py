"""Sparse symmetric positive definite matrices: factors, solves, draws and the selected inverse."""

from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
import qdldl
from numpy.typing import NDArray
from scipy import sparse

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..errors import InputError
from ..progress import SILENT, Progress, in_background

Indices = NDArray[np.int32]

_QUICK_SIZE = 20_000
_WORK_PER_STEP = 2e8


class NotPositiveDefinite(InputError):
    """A precision matrix has no Cholesky factor, so the model is not identified."""

    def __init__(self) -> None:
        super().__init__(
            "The model cannot be told from the data: its equations have no single solution. "
            "Look for covariates that repeat each other, and for extreme values."
        )


class Pattern:
    """The places where a symmetric matrix may be non-zero, the diagonal always among them.

    A matrix is then a vector with a value per slot, one slot for both (i, j) and (j, i). The
    ordering and the symbolic analysis are done once for each thread that factorises.
    """

    def __init__(self, size: int, rows: Ints, columns: Ints) -> None:
        self.size = size
        every = np.arange(size)
        keys = np.sort(np.concatenate([self._key(rows, columns), self._key(every, every)]))
        self._keys = keys[np.diff(keys, prepend=-1) != 0]
        self.columns, self.rows = np.divmod(self._keys, size)
        self.diagonal = np.flatnonzero(self.rows == self.columns)
        self._layout = self.rows.astype(np.int32), np.append(0, self.diagonal + 1).astype(np.int32)
        self._idle_solvers: SimpleQueue[Any] = SimpleQueue()

    def __len__(self) -> int:
        return len(self._keys)

    def slots(self, rows: Ints, columns: Ints) -> Ints:
        """Where each entry (row, column) is in a matrix's vector of values."""
        keys = self._key(rows, columns)
        slots = np.searchsorted(self._keys, keys)
        if (self._keys[slots] != keys).any():
            raise ValueError("The matrix has an entry outside its pattern.")
        return slots

    def values_of(self, matrix: sparse.spmatrix) -> Floats:
        """The slots' values for a symmetric matrix with both triangles stored."""
        entries = sparse.csc_matrix(matrix).tocoo()
        upper = entries.row <= entries.col
        slots = self.slots(entries.row[upper], entries.col[upper])
        return np.bincount(slots, entries.data[upper], len(self)).astype(np.float64)

    def factorise(self, values: Floats, progress: Progress = SILENT) -> "Factorisation":
        """`progress` is only polled for a cancel. Earlier factors stay valid."""
        if not self._idle_solvers.empty() and self.size < _QUICK_SIZE:
            progress.check_cancel()
            return self._factorise(values)
        return in_background(lambda: self._factorise(values), progress)

    def _factorise(self, values: Floats) -> "Factorisation":
        upper = sparse.csc_matrix((values, *self._layout), (self.size, self.size))
        try:
            solver = self._idle_solvers.get_nowait()
        except Empty:
            try:
                solver = qdldl.Solver(upper, upper=True)
            except RuntimeError as error:
                raise NotPositiveDefinite from error
        else:
            solver.update(upper, upper=True)
        lower, pivots, order = solver.factors()
        self._idle_solvers.put(solver)
        if not (np.isfinite(pivots) & (pivots > 0)).all():
            raise NotPositiveDefinite
        return Factorisation(self, lower.indptr, lower.indices, lower.data, pivots, order)

    def _key(self, rows: Ints, columns: Ints) -> Ints:
        return np.maximum(rows, columns).astype(np.int64) * self.size + np.minimum(rows, columns)


@dataclass(frozen=True)
class Factorisation:
    """Q[order][:, order] = (I + L) diag(pivots) (I + L)', with L in compressed columns."""

    pattern: Pattern
    starts: Indices
    rows: Indices
    lower: Floats
    pivots: Floats
    order: Ints

    @property
    def log_determinant(self) -> float:
        """The sum of the logarithms of the pivots, which is ln det Q."""
        return float(np.log(self.pivots).sum())

    def solve(self, right: Floats) -> Floats:
        """Q^-1 right, for a vector or for the columns of a matrix."""
        work = np.ascontiguousarray(right[self.order], np.float64).reshape(len(self.order), -1)
        _forward(self.starts, self.rows, self.lower, work)
        work /= self.pivots[:, None]
        return self._back(work).reshape(right.shape)

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """`count` columns from N(0, Q^-1)."""
        work = rng.standard_normal((len(self.order), count))
        work /= np.sqrt(self.pivots)[:, None]
        return self._back(work)

    def selected_inverse(self, progress: Progress = SILENT) -> Floats:
        """Q^-1 at each slot of the pattern, by Takahashi's recursion."""
        lower, diagonal = np.empty(len(self.lower)), np.empty(len(self.pivots))
        work = np.cumsum(np.square(np.diff(self.starts)[::-1].astype(np.float64)) + 1)
        steps = np.searchsorted(work, np.arange(0, work[-1], _WORK_PER_STEP))
        bounds = np.append(len(work) - steps, 0)
        factor = (self.starts, self.rows, self.lower, self.pivots)
        for step in range(len(steps)):
            first, stop = int(bounds[step + 1]), int(bounds[step])
            recursion = partial(_takahashi, *factor, first, stop, lower, diagonal)
            in_background(recursion, progress.held(step / len(steps)))
        place = np.argsort(self.order)
        one, other = place[self.pattern.rows], place[self.pattern.columns]
        return _look_up(self.starts, self.rows, lower, diagonal, one, other)

    def _back(self, work: Floats) -> Floats:
        _backward(self.starts, self.rows, self.lower, work)
        result = np.empty_like(work)
        result[self.order] = work
        return result


@kernel
def _forward(starts: Indices, rows: Indices, lower: Floats, work: Floats) -> None:
    for column in range(len(work)):
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[entry], lower[entry]
            for side in range(work.shape[1]):
                work[row, side] -= value * work[column, side]


@kernel
def _backward(starts: Indices, rows: Indices, lower: Floats, work: Floats) -> None:
    for column in range(len(work) - 1, -1, -1):
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[entry], lower[entry]
            for side in range(work.shape[1]):
                work[column, side] -= value * work[row, side]


@kernel
def _takahashi(
    starts: Indices,
    rows: Indices,
    lower: Floats,
    pivots: Floats,
    first: int,
    stop: int,
    inverse: Floats,
    diagonal: Floats,
) -> None:
    """Z[S, j] = -Z[S, S] L[S, j] and Z[j, j] = 1 / d[j] - L[S, j]' Z[S, j], S being j's rows."""
    for column in range(stop - 1, first - 1, -1):
        begin, end = starts[column], starts[column + 1]
        own, weights, sums = rows[begin:end], lower[begin:end], inverse[begin:end]
        sums[:] = 0.0
        for one in range(len(own)):
            row, weight = own[one], weights[one]
            total = diagonal[row] * weight
            entry, remaining = starts[row], len(own) - one - 1
            # A row's own column holds all the later rows, and in dense parts no others.
            if remaining and rows[entry + remaining - 1] == own[-1]:
                known = inverse[entry : entry + remaining]
                later_weights, later_sums = weights[one + 1 :], sums[one + 1 :]
                for other in range(remaining):
                    total += known[other] * later_weights[other]
                    later_sums[other] -= known[other] * weight
            else:
                for other in range(one + 1, len(own)):
                    while rows[entry] < own[other]:
                        entry += 1
                    total += inverse[entry] * weights[other]
                    sums[other] -= inverse[entry] * weight
            sums[one] -= total
        total = 1.0 / pivots[column]
        for one in range(len(own)):
            total -= weights[one] * sums[one]
        diagonal[column] = total


@kernel
def _look_up(
    starts: Indices, rows: Indices, lower: Floats, diagonal: Floats, one: Ints, other: Ints
) -> Floats:
    values = np.empty(len(one))
    for slot in range(len(one)):
        column, row = min(one[slot], other[slot]), max(one[slot], other[slot])
        if row == column:
            values[slot] = diagonal[row]
        else:
            entry = starts[column]
            while rows[entry] < row:
                entry += 1
            values[slot] = lower[entry]
    return values
