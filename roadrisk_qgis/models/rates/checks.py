"""Whether a fitted model describes its data: predictive checks, dispersion, leftover patterns."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from ..arrays import Floats, Ints, evenly
from ..latent.counts import CountLikelihood
from ..progress import Progress
from .adjacency import AreaGraph
from .model import RateModel, Timeline
from .posterior import RatePosterior

REPLICATES = 400
_CHECKED_ROWS = 3000
_LARGEST_LOG_COUNT = 30.0


@dataclass(frozen=True)
class Correlation:
    """Of the residuals of neighbours: Moran's I in space, the autocorrelation in time."""

    value: float
    p_value: float
    """One-sided, against no correlation."""

    @property
    def matters(self) -> bool:
        """Whether it is both above 0.05 and significant at 1%."""
        return self.p_value < 0.01 and self.value > 0.05


@dataclass(frozen=True)
class Checks:
    """How the counts compare with what the model predicts and simulates."""

    predicted: Floats
    """Each counted row's mean count, given only the other rows."""
    r2: float
    """Of the counts against their fitted values, which a row's own effect flatters."""
    held_out_r2: float
    held_out_r2_of_logs: float
    dispersion: float
    """The counts' variance around the covariates' prediction, as a multiple of Poisson's."""
    observed: Floats
    """The counts of the checked rows; of a large input, an evenly spread sample."""
    prior_replicates: Floats
    replicates: Floats
    """Simulated counts for those rows, each row from the posterior given the others."""
    coverage: float
    """The share of `observed` inside the central 95% of `replicates`, ties shared out."""
    in_space: Correlation | None
    in_time: Correlation | None

    @property
    def too_narrow(self) -> bool:
        """Whether `coverage` is over two standard errors below 92%."""
        return bool(self.coverage < 0.92 - 2 * np.sqrt(0.05 * 0.95 / len(self.observed)))

    @property
    def zero_share(self) -> float:
        """The share of `observed` that is zero."""
        return float(np.mean(self.observed == 0))

    @property
    def simulated_zero_shares(self) -> Floats:
        """The central 95% of that share among the `replicates`."""
        return np.quantile((self.replicates == 0).mean(axis=1), [0.025, 0.975])

    def envelope(self, ranks: Ints, prior: bool) -> Floats:
        """The 2.5%, 50% and 97.5% quantiles of the count at these ranks in a simulated set."""
        ordered = np.sort(self.prior_replicates if prior else self.replicates)
        return np.quantile(ordered[:, ranks], [0.025, 0.5, 0.975], axis=0)


def check(
    posterior: RatePosterior,
    fitted: Floats,
    graph: AreaGraph | None,
    timeline: Timeline | None,
    seed: int,
    progress: Progress,
) -> Checks:
    """Compare each count with its leave-one-out predictive distribution."""
    model, rng = posterior.model, np.random.default_rng(seed)
    counts, cap = model.counts[model.counted], min(model.max_log_count, _LARGEST_LOG_COUNT)
    mean, variance = posterior.held_out(progress)
    shapes = model.shape(posterior.hyperparameters)
    predicted = np.exp(np.minimum(mean + variance / 2, cap))

    rows = evenly(len(counts), _CHECKED_ROWS)
    noise = rng.standard_normal((REPLICATES, len(rows)))
    log_means = np.minimum(mean[rows] + np.sqrt(variance[rows]) * noise, cap)
    replicates = _simulate(
        rng, log_means, None if shapes is None else rng.choice(shapes, REPLICATES)
    )
    below, up_to = (
        (replicates < counts[rows]).mean(axis=0),
        (replicates <= counts[rows]).mean(axis=0),
    )
    overlap = (np.minimum(up_to, 0.975) - np.maximum(below, 0.025)).clip(0)
    tied = up_to > below
    inside = np.where(tied, overlap / np.where(tied, up_to - below, 1), np.abs(below - 0.5) < 0.475)

    shape = None if shapes is None else float(np.median(shapes))
    moved = CountLikelihood(counts, shape, model.max_log_count).tilt(mean, variance).moments()[0]
    noise_variance = variance + 1 / predicted.clip(1e-12) + (1 / shape if shape else 0)
    residuals = (moved - mean) / variance * np.sqrt(noise_variance)
    in_space, in_time = _leftover(residuals, graph, timeline)
    return Checks(
        predicted,
        _r2(counts, fitted[model.counted]),
        _r2(counts, predicted),
        _r2(np.log1p(counts), np.log1p(np.exp(np.minimum(mean, cap)))),
        _dispersion(posterior),
        counts[rows],
        _prior_replicates(rng, model, rows),
        replicates,
        float(inside.mean()),
        in_space,
        in_time,
    )


def _prior_replicates(rng: np.random.Generator, model: RateModel, rows: Ints) -> Floats:
    """Area and time effects are drawn row by row, with their typical variance."""
    hyper = model.from_normal(rng.standard_normal((REPLICATES, len(model.hyperparameters))))
    coefficients = rng.normal(model.prior_mean, model.prior_sd, (REPLICATES, len(model.prior_sd)))
    log_means = model.log_exposure[rows] + coefficients @ model.matrix[rows].T
    for name in ("sigma", "time_sd"):
        if name in hyper:
            log_means += hyper[name][:, None] * rng.standard_normal(log_means.shape)
    cap = min(model.max_log_count, _LARGEST_LOG_COUNT)
    return _simulate(rng, np.minimum(log_means, cap), model.shape(hyper))


def _simulate(rng: np.random.Generator, log_means: Floats, shapes: Floats | None) -> Floats:
    means = np.exp(log_means)
    if shapes is not None:
        means *= rng.gamma(shapes[:, None], 1 / shapes[:, None], means.shape)
    return rng.poisson(means).astype(float)


def _r2(observed: Floats, predicted: Floats) -> float:
    if not np.ptp(observed):
        return np.nan
    return float(1 - np.mean(np.square(observed - predicted)) / observed.var())


def _dispersion(posterior: RatePosterior) -> float:
    model, counted = posterior.model, posterior.model.counted
    logs = model.log_exposure[counted] + model.matrix[counted] @ posterior.coefficients.mean(axis=0)
    counts, means = model.counts[counted], np.exp(np.minimum(logs, model.max_log_count))
    means *= counts.sum() / means.sum()
    freedom = max(len(counts) - model.matrix.shape[1], 1)
    return float((np.square(counts - means) / means).sum() / freedom)


def _leftover(
    residuals: Floats, graph: AreaGraph | None, timeline: Timeline | None
) -> tuple[Correlation | None, Correlation | None]:
    """On normal scores of the ranks, so that a few wild rows cannot hide or fake a pattern."""
    count = len(residuals)
    _, which, ties = np.unique(residuals.round(6), return_inverse=True, return_counts=True)
    scores = special.ndtri((np.cumsum(ties) - ties / 2)[which] / count)
    scores = (scores - scores.mean()) / (scores.std() or 1)
    area = graph.area[:count] if graph else np.zeros(count, dtype=np.int64)
    period = timeline.period[:count] if timeline else np.zeros(count, dtype=np.int64)
    size = (graph.count if graph else 1, timeline.count if timeline else 1)
    # By area and period. Several rows in one cell are added, and scaled back to variance 1.
    rows_in = sparse.csr_matrix((np.ones(count), (area, period)), size)
    rows_in.data **= -0.5
    cells = sparse.csr_matrix((scores, (area, period)), size).multiply(rows_in)

    def between(table: sparse.csr_matrix, one: Ints, other: Ints) -> Correlation | None:
        products = table[one].multiply(table[other])
        if products.nnz < 10:
            return None
        value = float(products.sum() / products.nnz)
        return Correlation(value, float(special.ndtr(-(value + 1 / count) * products.nnz**0.5)))

    steps = np.arange(size[1] - 1)
    in_space = between(cells.tocsr(), *graph.pairs) if graph else None
    return in_space, between(cells.T.tocsr(), steps, steps + 1)
