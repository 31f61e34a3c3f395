"""Fitting a variogram by restricted maximum likelihood, at a cost that is linear in the rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..progress import Progress
from ..regression import least_squares
from .neighbourhoods import Conditioning
from .observations import Sample
from .prior import VariogramPrior
from .variogram import FixedParameters, Variogram, VariogramModel

_MAX_TERMS = 8000
_MAX_STEPS = 100
_NUDGE = 1e-4
_ENOUGH_GAIN = 0.02
_DAMPING = 0.25


@dataclass(frozen=True)
class Evaluation:
    """A variogram's likelihood, with each term's error given its predecessors, and its variance."""

    variogram: Variogram
    log_likelihood: float
    score: float
    """The log likelihood plus the weak prior: what the fit maximises."""
    errors: Floats
    variances: Floats
    uncertainty: tuple[dict[str, float], ...] = ()
    """Independent steps of one standard error, in the logarithms of the fitted parameters."""


def log_prior(variogram: Variogram, sample: Sample) -> float:
    """The prior for a typical feature's noise. It is worth about one observation."""
    if not variogram.partial_sill:
        return 0.0
    noise = float(variogram.noise(np.array([sample.typical_inverse_size]))[0])
    share = variogram.partial_sill / (variogram.partial_sill + noise)
    prior = VariogramPrior(0.5, 0.5, short=4 * sample.spacing, long=sample.diagonal)
    return prior.log_density(share, variogram.range)


class Likelihood:
    """The likelihood of `values` about a linear trend in `matrix`."""

    def __init__(self, sample: Sample, values: Floats, matrix: Floats, progress: Progress) -> None:
        self._sample, self._progress = sample, progress
        self._terms = Conditioning.on_predecessors(sample, _MAX_TERMS, progress)
        ordinary = least_squares(matrix, values)
        self._columns = np.column_stack([ordinary.residuals, matrix])
        self._variance = ordinary.error_variance

    def evaluate(self, variogram: Variogram) -> Evaluation:
        """-(sum ln v + sum e^2 / v + ln det X'K^-1 X) / 2, for errors e of variance v."""
        found = self._terms.innovations(variogram, self._columns, self._progress)
        whitened = found.whitened()
        fit = least_squares(whitened[:, 1:], whitened[:, 0])
        log_likelihood = 0.5 * float(
            np.linalg.slogdet(fit.unscaled_covariance)[1]
            - np.log(found.variance).sum()
            - np.square(fit.residuals).sum()
        )
        errors = fit.residuals * np.sqrt(found.variance)
        score = log_likelihood + log_prior(variogram, self._sample)
        return Evaluation(variogram, log_likelihood, score, errors, found.variance)

    def fit(
        self, model: VariogramModel, fixed: FixedParameters, start: Variogram | None
    ) -> Evaluation:
        """Maximise the score over what is not fixed, from `start` or the best of a few guesses."""
        free = [name for name, value in vars(fixed).items() if value is None]
        if fixed.partial_sill == 0:
            free = [name for name in free if name != "range"]
        if self._sample.weighted:
            free.append("sampling")
        guesses = [start] if start else self._guesses(model)
        starts = dict.fromkeys(replace(g, model=model, **fixed.given()) for g in guesses)
        best = max(map(self.evaluate, starts), key=lambda evaluation: evaluation.score)
        return self._climb(best, free) if free else best

    def fit_without_field(self) -> Evaluation:
        """The regression alone, with the same noise model."""
        return self.fit(
            VariogramModel.SPHERICAL, FixedParameters(partial_sill=0.0, range=1.0), None
        )

    def _guesses(self, model: VariogramModel) -> list[Variogram]:
        sample, guesses = self._sample, []
        for field_share in (0.05, 0.5):
            noise = (1 - field_share) * self._variance
            sampling = 0.8 * noise / sample.typical_inverse_size if sample.weighted else 0.0
            nugget = 0.2 * noise if sample.weighted else noise
            for reach in np.geomspace(5 * sample.spacing, sample.diagonal / 2, 3):
                sill = field_share * self._variance
                guesses.append(Variogram(model, nugget, sill, float(reach), float(sampling)))
        return guesses

    def _climb(self, current: Evaluation, free: list[str]) -> Evaluation:
        """Fisher scoring in the parameters' logarithms: a quarter of a general optimiser's work.

        Each term is normal, so the information is the sum of de de' / v + dlog(v) dlog(v)' / 2.
        """

        def moved(step: Floats) -> Evaluation:
            values = np.array([getattr(current.variogram, name) for name in free]) * np.exp(step)
            changes = dict(zip(free, values.tolist(), strict=True))
            return self.evaluate(replace(current.variogram, **changes))

        for _ in range(_MAX_STEPS):
            nudged = [moved(nudge) for nudge in _NUDGE * np.eye(len(free))]
            gradient = np.array([near.score - current.score for near in nudged]) / _NUDGE
            means = np.array([near.errors - current.errors for near in nudged])
            spreads = np.log([near.variances / current.variances for near in nudged])
            slopes = np.hstack([means / np.sqrt(current.variances), spreads / np.sqrt(2)]) / _NUDGE
            information = np.einsum("ik,jk->ij", slopes, slopes) + _DAMPING * np.eye(len(free))
            step = np.linalg.solve(information, gradient)
            sizes, axes = np.linalg.eigh(information)
            errors = tuple(dict(zip(free, axis, strict=True)) for axis in (axes / sizes**0.5).T)
            if gradient @ step / 2 < _ENOUGH_GAIN:
                return replace(current, uncertainty=errors)
            step /= max(1.0, np.abs(step).max() / 1.5)
            trials = (moved(step / 3**shrink) for shrink in range(5))
            better = next((trial for trial in trials if trial.score > current.score), current)
            gain, current = better.score - current.score, better
            if gain < _ENOUGH_GAIN:
                return replace(current, uncertainty=errors)
        raise InputError(
            f"The fit of the {current.variogram.model.label} variogram did not converge. "
            "Look for extreme values, or fix the nugget, partial sill or range yourself."
        )
