"""Kriging with the network field: restricted maximum likelihood, and exact leave-one-out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..blas import one_blas_thread
from ..latent.model import LatentModel, LatentPosterior, Prior
from ..latent.network_field import Mesh, NetworkField
from ..latent.search import maximise
from ..progress import SILENT, Progress, in_background, on_threads
from ..regression import least_squares
from .likelihood import log_prior
from .observations import Sample
from .validation import LeaveOneOut
from .variogram import Variogram, VariogramModel

MOST_TO_FIT_WHOLE = 40_000
_REGIONS = 8
_FEWEST_VALUES = 4000
_RIDGE = 1e-9
"""On the coefficients. It matters only when the sub-regions miss a rare class altogether."""
_ENOUGH_GAIN = 0.05


@dataclass(frozen=True)
class FieldEstimate:
    """The network field's parameters, as restricted likelihood estimates them."""

    shape: Variogram
    """Its variances are relative to a typical feature's noise."""
    likelihood_gain: float
    """Log likelihood above that of the regression alone."""
    allowance: float
    """The variance that a prediction gains because the parameters are estimates."""
    values_used: int


@dataclass(frozen=True)
class FieldKriging:
    """The trend and the field of every feature, given those parameters."""

    variogram: Variogram
    """The field's covariance along a single road."""
    coefficients: Floats
    covariance: Floats
    field: Floats
    variance: Floats
    """By feature: the kriged residual, and the variance of trend plus field."""
    leave_one_out: LeaveOneOut


@one_blas_thread()
def estimate_field(
    sample: Sample,
    points: Floats,
    mesh: Mesh,
    mesh_of: Callable[[Ints], Mesh],
    progress: Progress = SILENT,
) -> FieldEstimate:
    """Fit sill, range and noise. On a large network, to sub-regions, which `mesh_of` joins up."""
    members, vertex = np.arange(len(sample.rows)), mesh.vertex[sample.rows]
    rows = _sub_regions(sample, points)
    if len(rows) < len(points):
        members, mesh = np.flatnonzero(np.isin(sample.rows, rows)), mesh_of(rows)
        vertex = mesh.vertex[np.searchsorted(rows, sample.rows[members])]
    likelihood = _Likelihood(sample, members, replace(mesh, vertex=vertex))

    noise_start, without_field = likelihood.fit_noise_alone()
    shortest, longest = np.log([sample.spacing / 4, 20 * sample.diagonal])
    guesses = [
        np.array([sill, reach, *noise_start])
        for reach in np.linspace(np.log(5 * sample.spacing), np.log(sample.diagonal / 2), 3)
        for sill in (-2.5, 1.0)
    ]
    lower, upper = np.array([[-12, shortest, -8], [12, longest, 8]])[:, : len(guesses[0])]
    start = guesses[np.argmax(on_threads(likelihood.score, guesses, progress.part(0, 0.1)))]
    searching = progress.part(0.1, 0.9)
    best = maximise(
        likelihood.score,
        start,
        lower,
        upper,
        "The network field",
        searching,
        _ENOUGH_GAIN,
        nearby=likelihood.score,
    )

    # The law of total variance, over one standard error either way along each axis.
    sizes, axes = np.linalg.eigh(best.covariance)
    steps = (axes * np.minimum(np.sqrt(sizes), 2.0)).T
    around = (best.point + np.vstack([-steps, steps])).clip(lower, upper)
    (value, variance, log_likelihood), *others = on_threads(
        likelihood.krige, [best.point, *around], progress.part(0.9, 1)
    )
    allowance = sum(float(np.mean(v - variance + (m - value) ** 2)) / 2 for m, v, _ in others)
    gain = log_likelihood - without_field
    return FieldEstimate(likelihood.shape(best.point), gain, max(allowance, 0.0), len(members))


def krige_field(
    sample: Sample,
    matrix: Floats,
    mesh: Mesh,
    shape: Variogram,
    limits: tuple[float, float],
    progress: Progress = SILENT,
) -> FieldKriging:
    """Krige every feature, whose trend columns are `matrix`. `shape` is scaled to the data.

    With noise D and h = Var(fitted) / D, leaving a value out turns its residual r into
    r / (1 - h), with the variance D / (1 - h).
    """
    waiting, seen = progress.held(), sample.rows
    ordinary = least_squares(sample.matrix, sample.values)
    residuals, weights = np.zeros((2, len(matrix)))
    residuals[seen], weights[seen] = ordinary.residuals, 1 / shape.noise(sample.inverse_sizes)

    def solve() -> tuple[LatentPosterior, Floats]:
        field = NetworkField(mesh)
        model = LatentModel(mesh.design, field.structure, np.nan_to_num(matrix), _RIDGE)
        prior = Prior(field.precision(shape.partial_sill, shape.range), 0.0)
        own = 1 / prior.precision.diagonal()[mesh.vertex]
        return model.fit_normal(prior, residuals, weights), own

    posterior, own = in_background(solve, waiting)
    variance = posterior.covariance.predictor_variances(progress.part(0.3, 1))
    misfit = residuals - posterior.predictor
    scale = float((weights * residuals) @ misfit) / ordinary.degrees_of_freedom

    remaining = np.where(sample.alone_in_class, np.nan, 1 - (weights * variance)[seen])
    predicted = (sample.values - misfit[seen] / remaining).clip(*limits)
    return FieldKriging(
        replace(
            shape,
            nugget=scale * shape.nugget,
            partial_sill=scale * shape.partial_sill,
            sampling=scale * shape.sampling,
        ),
        ordinary.coefficients + posterior.coefficients,
        scale * posterior.covariance.of_coefficients,
        posterior.effects[mesh.vertex],
        scale * (variance + _if_noise(own, weights * variance)),
        LeaveOneOut(sample.values, predicted, np.sqrt(scale / weights[seen] / remaining)),
    )


def _if_noise(own: Floats, leverage: Floats) -> Floats:
    """The error that a prediction gains if what looks like its road's own value is noise.

    Given its neighbours, a feature's field still has the variance `own`. No data can tell that part
    from noise, and where the truth is smoother than the field, the fit takes noise for it. Moving
    a variance d from the field to the noise adds d (2 h - 1) to the squared error. Any d up to
    `own` fits alike, so half is taken.
    """
    return own / 2 * (2 * leverage - 1).clip(0)


def _sub_regions(sample: Sample, points: Floats) -> Ints:
    """The features of some discs around random values; all, unless that saves much work."""
    wanted = max(MOST_TO_FIT_WHOLE, _FEWEST_VALUES * len(points) // len(sample.rows))
    if len(points) <= wanted:
        return np.arange(len(points))
    chosen = np.zeros(len(points), dtype=bool)
    for centre in sample.points[:_REGIONS]:
        distances = np.hypot(*(points - centre).T).round(3)
        distances[chosen | np.isnan(distances)] = np.inf
        chosen |= distances <= np.partition(distances, wanted // _REGIONS)[wanted // _REGIONS]
    return np.flatnonzero(chosen)


class _Likelihood:
    """The restricted likelihood of some of a sample's rows, with the overall scale maximised out.

    A point is ln(sill / noise), ln(range) and, with sample sizes, ln(sampling noise / nugget),
    all for a typical feature.
    """

    def __init__(self, sample: Sample, members: Ints, mesh: Mesh) -> None:
        self._sample = sample
        self._inverse_sizes, self._matrix = sample.inverse_sizes[members], sample.matrix[members]
        ordinary = least_squares(sample.matrix, sample.values)
        self._unit = ordinary.error_variance**0.5
        self._values = ordinary.residuals[members] / self._unit
        self._freedom = len(members) - self._matrix.shape[1]
        self._field = NetworkField(mesh)
        self._model = LatentModel(mesh.design, self._field.structure, self._matrix, _RIDGE)

    def shape(self, point: Floats) -> Variogram:
        sill, reach, *odds = np.exp(point).tolist()
        nugget = 1 / (1 + sum(odds))
        sampling = (1 - nugget) / self._sample.typical_inverse_size if odds else 0.0
        return Variogram(VariogramModel.EXPONENTIAL, nugget, sill, reach, sampling)

    def score(self, point: Floats) -> float:
        shape = self.shape(point)
        return self._solve(shape)[2] + log_prior(shape, self._sample)

    def krige(self, point: Floats) -> tuple[Floats, Floats, float]:
        """Each row's fitted value and its variance, and the log likelihood."""
        posterior, scale, log_likelihood = self._solve(self.shape(point))
        variance = posterior.covariance.predictor_variances()
        return self._unit * posterior.predictor, self._unit**2 * scale * variance, log_likelihood

    def fit_noise_alone(self) -> tuple[Floats, float]:
        """The last part of a point, and the log likelihood, with no field."""

        def log_likelihood(odds: Floats) -> float:
            weights = 1 / self.shape(np.append([0, 0], odds)).noise(self._inverse_sizes)
            weighted, ridge = self._matrix.T * weights, _RIDGE * np.eye(self._matrix.shape[1])
            gram, pull = weighted @ self._matrix + ridge, weighted @ self._values
            squares = weights @ self._values**2 - pull @ np.linalg.solve(gram, pull)
            volume = np.log(weights / (2 * np.pi)).sum() - np.linalg.slogdet(gram / _RIDGE)[1]
            return self._profiled(volume / 2, squares)

        if not self._sample.weighted:
            return np.empty(0), log_likelihood(np.empty(0))
        bound = np.array([8.0])
        best = maximise(log_likelihood, np.ones(1), -bound, bound, "The noise model")
        return best.point, best.value

    def _solve(self, shape: Variogram) -> tuple[LatentPosterior, float, float]:
        """The posterior at unit scale, the most likely scale, and the log likelihood there."""
        weights = 1 / shape.noise(self._inverse_sizes)
        prior = self._field.prior(shape.partial_sill, shape.range)
        posterior = self._model.fit_normal(prior, self._values, weights)
        squares = float((weights * self._values) @ (self._values - posterior.predictor))
        log_likelihood = self._profiled(posterior.log_marginal + squares / 2, squares)
        return posterior, squares / self._freedom, log_likelihood

    def _profiled(self, volume: float, squares: float) -> float:
        return float(volume - self._freedom / 2 * (1 + np.log(squares / self._freedom)))
