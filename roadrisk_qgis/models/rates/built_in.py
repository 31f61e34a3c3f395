"""The built-in engine: a mixture, over the hyperparameters, of what `propagation.py` finds."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from scipy import special

from ..arrays import Floats, Ints
from ..bayes.diagnostics import smoothed_weights
from ..bayes.scores import Score, log_sum_exp
from ..latent.counts import CountLikelihood
from ..progress import SILENT, Progress, in_background
from .integration import integrate
from .marginals import own_moments, summarise
from .model import Hyperparameters, RateModel
from .posterior import Expected
from .propagation import Conditional, Propagation

DRAWS = 4000
PARETO_ROWS = 100
_PARETO_DRAWS = 1000
_NEGLIGIBLE_WEIGHT = 1e-4


class BuiltIn:
    """A `RatePosterior`. Only the parameters' draws and Pareto k depend on the seed."""

    def __init__(self, model: RateModel, seed: int = 0, progress: Progress = SILENT) -> None:
        self.model, self._seed = model, seed
        self._propagation = Propagation(model)
        mixture = integrate(self._propagation, progress)
        kept = np.flatnonzero(mixture.weights > _NEGLIGIBLE_WEIGHT)
        self._points, self._parts = mixture.points[kept], [mixture.conditionals[i] for i in kept]
        self._weights = mixture.weights[kept] / mixture.weights[kept].sum()
        self.diagnostics: Mapping[str, float] = {
            "integration_points": len(mixture.points),
            "effective_points": float(1 / (self._weights @ self._weights)),
            "largest_mismatch": max(part.mismatch for part in self._parts),
        }

        rng = np.random.default_rng(seed)
        shares = (np.arange(DRAWS) + 0.5) / DRAWS
        self._chosen = chosen = rng.permutation(np.searchsorted(np.cumsum(self._weights), shares))
        self.coefficients = _even_normals(rng, DRAWS, model.matrix.shape[1])
        for index, part in enumerate(self._parts):
            noise = self.coefficients[chosen == index] @ np.linalg.cholesky(part.covariance).T
            self.coefficients[chosen == index] = part.coefficients + noise
        # The points, blurred into a smooth distribution with the same mean and covariance.
        centre, root = mixture.moments()
        blur = 0.7 if self.diagnostics["effective_points"] < 3 ** len(centre) else 0.4
        noise = _even_normals(rng, DRAWS, len(centre)) @ root.T
        spread = np.sqrt(1 - blur**2) * (self._points[chosen] - centre) + blur * noise
        self.hyperparameters: Mapping[str, Floats] = model.from_normal(centre + spread)

    def expected(self, threshold: Floats, progress: Progress = SILENT) -> Expected:
        """Each row's own expected count, mixed over the points of the hyperparameters."""
        each = self._each(progress.part(0, 0.5))
        moments = np.array([own_moments(self._propagation.counts(h), part) for _, h, part in each])
        found = summarise(moments, self._weights, threshold, progress.part(0.5, 1))
        cap = np.inf if self.model.negative_binomial else np.exp(self.model.max_log_count)
        return replace(found, low=np.minimum(found.low, cap), high=np.minimum(found.high, cap))

    def held_out(self, progress: Progress = SILENT) -> tuple[Floats, Floats]:
        """The mean and variance of the cavities' mixture, reweighted as without the row."""
        counted = self.model.counted
        weights = special.softmax(self._log_weights_without_row(), axis=1).T
        means = np.array([part.mean[counted] for part in self._parts])
        mean = (weights * means).sum(axis=0)
        variances = np.array([part.variance[counted] for part in self._parts])
        return mean, (weights * (variances + np.square(means - mean))).sum(axis=0)

    def score(self, progress: Progress = SILENT) -> Score:
        """LOO comes from the cavities, and needs no importance sampling.

        Pareto k, for the most influential rows, still shows where leaving one out changes much.
        """
        loo = -log_sum_exp(self._log_weights_without_row())
        counted = self.model.counted
        sums, within = np.zeros((2, counted.stop)), np.full(counted.stop, -np.inf)
        shared = []
        for weight, hyper, part in self._each(progress.part(0, 0.7)):
            counts, cavity = self._propagation.counts(hyper), part.variance[counted]
            own = np.minimum(self.model.own_variance(hyper, counted), 0.9999 * cavity)
            # The posterior of the part of log mu that the row shares with others.
            mean, variance = counts.tilt(part.mean[counted], cavity).moments()
            share = 1 - own / cavity
            mean = part.mean[counted] + share * (mean - part.mean[counted])
            variance = (share * cavity - share**2 * (cavity - variance)).clip(0)
            shared.append(np.array([mean, np.sqrt(variance)], dtype=np.float32))
            # The log likelihood is close to a parabola in it, which has closed-form moments.
            tilted = counts.tilt(mean, own)
            moved, narrowed = tilted.moments()
            gain = variance * np.square((moved - mean) / own)
            loss = (variance * (1 - narrowed / own) / own).clip(0)
            average = tilted.log_integral - loss / 2 - loo
            sums += weight * np.array([average, gain + loss**2 / 2 + average**2])
            fit = tilted.log_integral + (gain / (1 + loss) - np.log1p(loss)) / 2
            within = np.logaddexp(within, fit + np.log(weight))
        penalty = sums[1] - sums[0] ** 2
        rows = np.argsort(-penalty, kind="stable")[:PARETO_ROWS]
        pareto_k = np.full(counted.stop, np.nan)
        picked = np.array([one[:, rows] for one in shared], dtype=float)
        pareto_k[rows] = in_background(lambda: self._pareto_k(rows, picked), progress.part(0.7, 1))
        return Score(loo, within - penalty, within, pareto_k)

    def _pareto_k(self, rows: Ints, shared: Floats) -> Floats:
        chosen, rng = self._chosen[:_PARETO_DRAWS], np.random.default_rng(self._seed)
        mean, sd = shared[chosen].transpose(1, 0, 2)
        hyper = {name: draws[:_PARETO_DRAWS, None] for name, draws in self.hyperparameters.items()}
        own = self.model.own_variance(hyper, rows)
        counts = CountLikelihood(
            self.model.counts[rows], self.model.shape(hyper), self.model.max_log_count
        )
        draws = mean + sd * _even_normals(rng, _PARETO_DRAWS, 1)
        return smoothed_weights(-counts.tilt(draws, own).log_integral.T)[1]

    def _each(self, progress: Progress) -> Iterator[tuple[float, Hyperparameters, Conditional]]:
        for index, part in enumerate(self._parts):
            progress(index / len(self._parts))
            yield self._weights[index], self.model.from_normal(self._points[index]), part

    def _log_weights_without_row(self) -> Floats:
        return np.log(self._weights) - np.array([part.log_predictive for part in self._parts]).T


def _even_normals(rng: np.random.Generator, count: int, columns: int) -> Floats:
    """Each column is the normal quantiles in a random order, so summaries hardly vary by seed."""
    quantiles = special.ndtri((np.arange(count) + 0.5) / count)
    return rng.permuted(np.repeat(quantiles[:, None], columns, axis=1), axis=0)
