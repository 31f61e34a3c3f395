"""The Stan engine: NUTS on resources/stan/rates.stan."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Bools, Floats, Ints
from ..bayes.scores import Score, score_in_parts
from ..bayes.stan import Sampling, sample
from ..latent.counts import CountLikelihood
from ..progress import SILENT, Progress, in_chunks
from .adjacency import AreaGraph
from .integration import find_mode
from .model import HALF_NORMAL_SCALES, RateModel, Timeline
from .posterior import Expected
from .propagation import Propagation

_SCORED_DRAWS, _NUMBERS_AT_A_TIME = 2000, 400_000


class Nuts:
    """A `RatePosterior` from Stan's draws."""

    def __init__(self, model: RateModel, sampling: Sampling, progress: Progress = SILENT) -> None:
        self.model, self._seed = model, sampling.seed
        effects = (model.areas.count if model.areas else 0, model.times.count if model.times else 0)
        sampling.require_room(4 * effects[0] + 2 * effects[1])
        data, inits = _stan_inputs(model, sampling, progress.part(0, 0.05))
        sampling = replace(sampling, target_acceptance=0.9) if any(effects) else sampling
        watched = ["beta", *model.hyperparameters, "area_effect", "time_effect"]
        fit = sample("rates", data, sampling, progress.part(0.05, 1), watched, inits)
        self.coefficients = fit.draws["beta"]
        self.hyperparameters: Mapping[str, Floats] = {
            name: fit.draws[name][:, 0] for name in model.hyperparameters
        }
        self.diagnostics: Mapping[str, float] = asdict(fit.convergence)
        self._effects: list[tuple[Floats, Ints]] = []
        """Draws of each kind of effect, and each row's column in them."""
        self._shared: list[tuple[Floats, Ints]] = []
        """The same, thinned, with a row's own effect replaced by its mean given the others."""
        self._thinned = slice(None, None, ceil(len(self.coefficients) / _SCORED_DRAWS))
        self._hyper = {k: v[self._thinned, None] for k, v in self.hyperparameters.items()}
        thinned = {name: draws[self._thinned] for name, draws in fit.draws.items()}
        if areas := model.areas:
            self._effects.append((fit.draws["area_effect"], areas.area))
            usual = _usual_area_effects(model, areas, thinned)
            self._share(thinned["area_effect"], usual, areas.area, model.alone_in_area)
        if times := model.times:
            self._effects.append((fit.draws["time_effect"], times.period))
            usual = _usual_time_effects(times, thinned)
            self._share(thinned["time_effect"], usual, times.period, model.alone_in_period)

    def expected(self, threshold: Floats, progress: Progress = SILENT) -> Expected:
        """Summaries of draws of mu G, where G given mu is Gamma(shape + count, shape + mu)."""
        model = self.model

        def summarise(rows: slice) -> Floats:
            log_mean = self._log_mean(slice(None), rows, self._effects)
            own = np.exp(np.minimum(log_mean, model.max_log_count))
            if model.negative_binomial:
                rng = np.random.default_rng([self._seed, rows.start])
                shape, counts = model.shape(self.hyperparameters)[:, None], model.counts[rows]
                rate = np.where(np.isnan(counts), shape, shape + own)
                own *= rng.gamma(shape + np.nan_to_num(counts)) / rate
            ends = np.quantile(own, [0.025, 0.975], axis=0)
            above = (own > threshold[rows]).mean(axis=0)
            return np.array([own.mean(axis=0), own.std(axis=0), *ends, above])

        size = max(_NUMBERS_AT_A_TIME // len(self.coefficients), 1)
        return Expected(*np.hstack(in_chunks(summarise, len(threshold), size, progress)))

    def score(self, progress: Progress = SILENT) -> Score:
        """PSIS-LOO and WAIC, with each row's own effects integrated out."""
        draws = len(self.coefficients[self._thinned])
        return score_in_parts(
            lambda rows: self._without_own(rows)[0], draws, self.model.counted.stop, progress
        )

    def held_out(self, progress: Progress = SILENT) -> tuple[Floats, Floats]:
        """By truncated importance sampling."""

        def moments(rows: slice) -> Floats:
            log_likelihood, shared, own = self._without_own(rows)
            weights = np.exp(log_likelihood.min(axis=0) - log_likelihood)
            weights = np.minimum(weights, weights.mean(axis=0) * np.sqrt(len(weights)))
            mean = np.average(shared, axis=0, weights=weights)
            return np.array([mean, np.average((shared - mean) ** 2 + own, axis=0, weights=weights)])

        mean, variance = np.hstack(in_chunks(moments, self.model.counted.stop, 50, progress))
        return mean, variance

    def _share(self, effects: Floats, usual: Floats, group: Ints, alone: Bools) -> None:
        replaced = np.isin(np.arange(effects.shape[1]), group[self.model.counted][alone])
        self._shared.append((np.where(replaced, usual, effects), group))

    def _log_mean(self, draws: slice, rows: slice, effects: list[tuple[Floats, Ints]]) -> Floats:
        total = self.model.log_exposure[rows] + self.coefficients[draws] @ self.model.matrix[rows].T
        return sum((values[:, group[rows]] for values, group in effects), total)

    def _without_own(self, rows: slice) -> tuple[Floats, Floats, Floats]:
        """The log likelihood without the rows' own effects, the log mean so, and their variance."""
        model, shared = self.model, self._log_mean(self._thinned, rows, self._shared)
        counts = CountLikelihood(model.counts[rows], model.shape(self._hyper), model.max_log_count)
        own = model.own_variance(self._hyper, rows)
        if own.max() < 1e-6:
            return counts.log_density(shared), shared, own
        return counts.tilt(shared, own).log_integral, shared, own


def _usual_area_effects(model: RateModel, areas: AreaGraph, draws: Mapping[str, Floats]) -> Floats:
    """Each area effect's prior mean, given the other areas."""
    usual = np.zeros(draws["area_effect"].shape)
    if areas.linked:
        entries = np.ones(areas.pairs.shape[1]), tuple(areas.pairs)
        links = sparse.csr_matrix(entries, shape=(areas.linked, areas.linked))
        around = draws["smooth"] @ (links + links.T) / areas.degrees
        smooth = np.where(model.smooth_freedom[: areas.linked] > 0, around, draws["smooth"])
        usual[:, : areas.linked] = draws["sigma"] * np.sqrt(draws["rho"]) * smooth
    return usual


def _usual_time_effects(times: Timeline, draws: Mapping[str, Floats]) -> Floats:
    """Each time effect's prior mean, given the periods before and after."""
    kept, precision = times.steps(draws)
    effects = draws["time_effect"]
    pull = kept * precision * np.roll(effects, 1, axis=1)
    pull += np.roll(kept * precision * effects, -1, axis=1)
    return pull / (precision + np.roll(kept**2 * precision, -1, axis=1))


def _stan_inputs(
    model: RateModel, sampling: Sampling, progress: Progress
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The data, with the Laplace fit that standardises the parameters, and starting values."""
    propagation, counted, here = Propagation(model), model.counted, progress.held(1)
    mode = find_mode(propagation, progress).point
    _, sites = propagation.laplace(model.from_normal(mode), here)
    centre, covariance = propagation.coefficients(model.from_normal(mode), sites, here)
    areas, times, none = model.areas, model.times, np.empty(0, dtype=int)
    data = {
        "N": counted.stop,
        "K": model.matrix.shape[1],
        "y": model.counts[counted].astype(np.int64),
        "X": model.matrix[counted],
        "log_exposure": model.log_exposure[counted],
        "negative_binomial": int(model.negative_binomial),
        "clamped": int(model.max_log_count < np.inf),
        "max_log_count": min(model.max_log_count, 1e3),
        "prior_mean": model.prior_mean,
        "prior_sd": model.prior_sd,
        "extra_scale": HALF_NORMAL_SCALES["extra_sd"],
        "area_scale": HALF_NORMAL_SCALES["sigma"],
        "time_scale": HALF_NORMAL_SCALES["time_sd"],
        "A": areas.count if areas else 0,
        "L": areas.linked if areas else 0,
        "area": areas.area[counted] + 1 if areas else none,
        "C": len(areas.component_sizes) if areas else 0,
        "component_size": areas.component_sizes if areas else none,
        "scaling": areas.scaling if areas else none,
        "E": areas.pairs.shape[1] if areas else 0,
        "first": areas.pairs[0] + 1 if areas else none,
        "second": areas.pairs[1] + 1 if areas else none,
        "T": times.count if times else 0,
        "period": times.period[counted] + 1 if times else none,
        "gap": times.gaps if times else none,
        "guess_beta": centre,
        "guess_root": np.linalg.cholesky(covariance),
        "guess_precision": sites.precision,
        "guess_pull": sites.pull,
    }
    # Scattered starts, or R-hat could not tell that a chain is stuck.
    rng = np.random.default_rng(sampling.seed)
    scatter = 0.2 * rng.standard_normal((sampling.chains, len(mode)))
    starts = model.from_normal((mode + scatter).clip(-3.5))
    inits = [{name: [own[c]] for name, own in starts.items()} for c in range(sampling.chains)]
    return data, inits
