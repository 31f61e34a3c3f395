"""The published method: the usual variograms with shortest paths for distances.

On a network with loops that is not a valid covariance, so each kriging system is checked.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import kernel
from ..errors import InputError
from ..latent.network_field import Mesh
from ..progress import SILENT, Progress, in_background, in_chunks
from .empirical import LAGS, EmpiricalVariogram, lag_totals
from .neighbourhoods import Conditioning, Innovations, Targets
from .observations import Sample
from .path_search import Paths
from .predictor import Predictor
from .regression_kriging import KrigingFit
from .validation import Lead, LeaveOneOut
from .variogram import FixedParameters, Variogram, VariogramModel, fit_least_squares

NEIGHBOURS = 32
MAX_TOTAL_WEIGHT = 3.0
_RANGES_OF_REACH = 2.0
_MAX_PAIRS, _FEWEST_ANCHORS = 4_000_000, 200


@dataclass(frozen=True)
class PathCandidate:
    """One variogram model of shortest paths, fitted and cross-validated."""

    predictor: Predictor
    leave_one_out: LeaveOneOut
    repaired: int
    """How many of the leave-one-out systems were not valid until they lost a neighbour."""


@dataclass(frozen=True)
class PathKriging:
    """The empirical variogram by road, the models fitted to it, and the best of them."""

    empirical: EmpiricalVariogram
    candidates: list[PathCandidate]
    chosen: PathCandidate


def fit_paths(straight: KrigingFit, mesh: Mesh, progress: Progress = SILENT) -> PathKriging:
    """Fit each model by least squares, and choose by the leave-one-out log score.

    The straight-line fit lends its sample, its residuals, and the noise of small samples.
    """
    sample, settings = straight.sample, straight.settings
    paths = in_background(lambda: Paths(mesh, sample.rows), progress.held())
    empirical = _empirical_variogram(straight, paths, progress.part(0, 0.2))
    earlier = Conditioning.on_predecessors(sample, len(sample.rows), progress.held(0.2))
    candidates, models = [], [settings.model] if settings.model else list(VariogramModel)
    for done, model in enumerate(models):
        fitted = fit_least_squares(empirical, model, FixedParameters())
        if fitted is None or not (fitted.nugget or fitted.partial_sill or sample.weighted):
            raise InputError(
                "Too few features with a value are joined by roads for a shortest-path variogram. "
                "Raise TOLERANCE if the lines do not quite meet, or use the network field."
            )
        sampling = straight.variogram.sampling
        variogram = Variogram(model, fitted.nugget, fitted.partial_sill, fitted.range, sampling)
        step = progress.part(0.2, 1).part(done / len(models), (done + 1) / len(models))
        roads = AlongRoads(sample, paths, earlier)
        predictor = Predictor(sample, variogram, roads, settings.ordinary_trend, step.held())
        left_out = predictor.leave_one_out(straight.observations.limits, step)
        candidates.append(PathCandidate(predictor, left_out, roads.repaired))
    return PathKriging(empirical, candidates, _best(candidates))


def _best(candidates: list[PathCandidate]) -> PathCandidate:
    """The Gaussian model claims far narrower intervals, so it must lead by more than noise."""
    first, *others = sorted(candidates, key=lambda c: -c.leave_one_out.measures().log_score)
    if others and first.predictor.variogram.model is VariogramModel.GAUSSIAN:
        clear = Lead.of(first.leave_one_out, others[0].leave_one_out).beyond_noise
        return first if clear else others[0]
    return first


class AlongRoads:
    """A `Neighbourhood` of the nearest values by road. Its targets are rows of the layer."""

    chunk = 2048

    def __init__(self, sample: Sample, paths: Paths, earlier: Conditioning) -> None:
        self._sample, self._paths, self._earlier = sample, paths, earlier
        self.repaired = 0

    def whiten(self, variogram: Variogram, columns: Floats, progress: Progress) -> Floats:
        """By straight lines, since the trend needs one valid covariance for all the rows."""
        return self._earlier.innovations(variogram, columns, progress).whitened()

    def leave_one_out(
        self, variogram: Variogram, columns: Floats, progress: Progress
    ) -> Innovations:
        """Each row less its kriged value from its nearest others. Also sets `repaired`."""
        rows = self._sample.tree.order
        parts = in_chunks(
            lambda part: self._krige(variogram, columns, rows[part], with_own=False),
            len(rows),
            self.chunk,
            progress,
        )
        back = np.argsort(rows)
        kriged, variance, repaired = (np.concatenate(p)[back] for p in zip(*parts, strict=True))
        self.repaired = int(repaired.sum())
        return Innovations(columns - kriged, variance + variogram.noise(self._sample.inverse_sizes))

    def krige(
        self, variogram: Variogram, columns: Floats, targets: Targets
    ) -> tuple[Floats, Floats]:
        """The kriged columns and the field's variance, with `checked_weights`."""
        return self._krige(variogram, columns, self._paths.vertex[targets], with_own=True)[:2]

    def _krige(
        self, variogram: Variogram, columns: Floats, sources: Ints, with_own: bool
    ) -> tuple[Floats, Floats, Bools]:
        reach = _RANGES_OF_REACH * variogram.range if variogram.partial_sill else 0.0
        rows, metres = self._paths.nearest(sources, NEIGHBOURS, reach, with_own)
        weights, variance, repaired = checked_weights(
            variogram.covariance(self._paths.between(rows, metres)),
            variogram.covariance(metres),
            variogram.noise(self._sample.inverse_sizes[rows]),
            (rows >= 0).sum(axis=1) if variogram.partial_sill else np.zeros(len(rows), np.int64),
            float(variogram.partial_sill),
        )
        return np.einsum("ij,ijk->ik", weights, columns[rows]), variance, repaired


@kernel
def checked_weights(
    between: Floats, to_target: Floats, noise: Floats, counts: Ints, sill: float
) -> tuple[Floats, Floats, Bools]:
    """Simple kriging weights and variances, by a Cholesky factor that grows nearest first.

    A neighbour is passed over if it implies what no valid covariance can: that the nearer ones
    predict its own noise, or that the target is surer than if all had been measured right there.
    Then the farthest go until the weights' absolute sum is within `MAX_TOTAL_WEIGHT`.
    """
    width = to_target.shape[1]
    weights, variances = np.zeros(to_target.shape), np.empty(len(counts))
    repaired = np.zeros(len(counts), np.bool_)
    factor, kept = np.empty((width, width)), np.empty(width, np.int64)
    reach, solved = np.empty(width), np.empty(width)
    for target in range(len(counts)):
        size, variance, information = 0, sill, 1 / sill
        for new in range(counts[target]):
            own_noise = noise[target, new]
            pivot, shared = sill + own_noise, to_target[target, new]
            for j in range(size):
                total = between[target, new, kept[j]]
                for k in range(j):
                    total -= factor[size, k] * factor[j, k]
                factor[size, j] = total / factor[j, j]
                pivot -= factor[size, j] ** 2
                shared -= factor[size, j] * reach[j]
            least = 0.999 / (information + 1 / own_noise)
            if pivot > 0.9 * own_noise and variance - shared**2 / pivot > least:
                factor[size, size] = np.sqrt(pivot)
                kept[size], reach[size] = new, shared / factor[size, size]
                variance -= reach[size] ** 2
                information += 1 / own_noise
                size += 1
        while size:
            total_weight = 0.0
            for j in range(size - 1, -1, -1):
                total = reach[j]
                for k in range(j + 1, size):
                    total -= factor[k, j] * solved[k]
                solved[j] = total / factor[j, j]
                total_weight += abs(solved[j])
            if total_weight <= MAX_TOTAL_WEIGHT:
                break
            size -= 1
            variance += reach[size] ** 2
        for j in range(size):
            weights[target, kept[j]] = solved[j]
        variances[target], repaired[target] = variance, size < counts[target]
    return weights, variances, repaired


def _empirical_variogram(
    straight: KrigingFit, paths: Paths, progress: Progress
) -> EmpiricalVariogram:
    """As for straight lines, from the sample's first rows to all within the cutoff by road."""
    sample, variogram, count = straight.sample, straight.variogram, len(straight.sample.rows)
    cutoff = max(min(variogram.range, sample.diagonal / 3), LAGS * sample.spacing)
    table = straight.residual_table()

    def totals_from(anchors: Ints) -> Floats:
        rows, metres = paths.nearest(anchors, count, cutoff, with_own=False)
        joined = np.nonzero(rows >= 0)
        return lag_totals(table, anchors[joined[0]], rows[joined], metres[joined], cutoff, LAGS)

    def totals_between(first: int, stop: int, step: Progress) -> Floats:
        anchors, chunk = np.arange(first, stop), max(1, 500_000 // count)
        parts = in_chunks(lambda part: totals_from(anchors[part]), len(anchors), chunk, step)
        return np.asarray(np.sum(parts, axis=0))

    trial = min(count, _FEWEST_ANCHORS)
    totals = totals_between(0, trial, progress.part(0, 0.2))
    affordable = min(trial * _MAX_PAIRS / max(totals[:, 0].sum(), 1), 50 * _MAX_PAIRS / count)
    anchors = int(np.clip(affordable, trial, count))
    totals += totals_between(trial, anchors, progress.part(0.2, 1))
    return EmpiricalVariogram.of_totals(totals)
