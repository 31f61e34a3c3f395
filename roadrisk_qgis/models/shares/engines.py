"""Posterior draws from the built-in engine or from Stan."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints
from ..progress import Progress
from . import blocks
from .built_in import Approximation, left_out, normal_log_density
from .gaussian import Layout, Observed, Solution
from .hyper_sampling import sample_hyper
from .multinomial import tilt
from .posterior import SharePosterior
from .structure import LOG_SD_PRIOR, PERSISTENCE_PRIOR, ShareModel, Structure

if TYPE_CHECKING:
    from ..bayes.stan import Sampling


def fit_built_in(found: Approximation, seed: int, progress: Progress) -> SharePosterior:
    """Draw the hyperparameters, and given each point the effects, from their normal posterior."""
    rng, layout = np.random.default_rng(seed), found.at_mode.layout
    # Small tables leave the hyperparameters uncertain, and large ones make each point dear.
    size = len(layout.rows)
    points, pairs = int(np.clip(5e5 / size, 48, 600)), int(np.clip(2e6 / size, 250, 2000))
    sample = sample_hyper(found, rng, points, pairs, progress.part(0, 0.6))
    draws = []
    for done, (hyper, count) in enumerate(zip(sample.points, sample.pairs, strict=True)):
        progress(0.6 + 0.3 * done / len(sample.pairs))
        draws.append(Solution(layout, found.observed, hyper).draw(rng, count))
    core, areas = (np.concatenate(part, axis=2) for part in zip(*draws, strict=True))
    hypers = np.repeat(sample.points.T, 2 * np.array(sample.pairs), axis=1)
    diagnostics = {"draws": 2 * pairs, "rounds": found.rounds} | sample.diagnostics
    own = _normal_own_effects(layout, found.observed, hypers, seed)
    scores = _normal_scores(layout, found.observed, hypers, progress.part(0.9, 1))
    return SharePosterior(layout, hypers, core, areas, own, *scores, diagnostics)


def fit_with_stan(found: Approximation, sampling: "Sampling", progress: Progress) -> SharePosterior:
    """NUTS on resources/stan/shares.stan. `found` standardises it and gives its scores."""
    from ..bayes.stan import sample

    layout, structure = found.at_mode.layout, found.at_mode.layout.structure
    sampling.require_room(
        structure.ratios * (len(layout.rows) + 2 * structure.areas + 2 * layout.steps)
    )
    watched = ["beta", "log_sd", "persistence", "area_effect", "time_effect"]
    sampling = replace(sampling, target_acceptance=0.95)
    fit = sample("shares", _stan_data(found), sampling, progress.part(0, 0.95), watched)
    total = fit.convergence.draws

    def draws(name: str) -> Floats:
        return fit.draws.get(name, np.zeros((total, 0, structure.ratios))).T

    log_sds = fit.draws["log_sd"].T.reshape(-1, total)
    hypers = np.vstack([log_sds, fit.draws.get("persistence", np.zeros((total, 0))).T])
    effects = np.concatenate([draws("beta"), draws("time_effect")], axis=1), draws("area_effect")
    if structure.model is ShareModel.COUNTS:
        drawn = blocks.times(own_effect_roots(structure, hypers)[:, :, None], draws("row_raw"))
        own: Callable[[Ints, Floats], Floats] = lambda rows, _: drawn[:, rows]  # noqa: E731
    else:
        own = _normal_own_effects(layout, found.observed, hypers, sampling.seed)
    scores = _normal_scores(layout, found.observed, hypers, progress.part(0.95, 1))
    return SharePosterior(layout, hypers, *effects, own, *scores, asdict(fit.convergence))


def own_effect_roots(structure: Structure, hypers: Floats) -> Floats:
    """The Cholesky factor of a row's own effects' prior covariance, draw by draw."""
    return blocks.root(np.stack([structure.own_effect_covariance(one) for one in hypers.T], axis=2))


def row_noise(keys: Ints, ratios: int, draws: int, seed: int) -> Floats:
    """Standard normal draws that depend on each row's key, and not on its place in a run."""
    table = _noise_table(ratios, 8 * draws, seed)
    starts = _scrambled(keys) % (7 * draws)
    return np.stack([table[:, start : start + draws] for start in starts], axis=1)


def _scrambled(keys: Ints) -> Ints:
    """A hash: the sine's later digits have no pattern. Another would change every seed's draws."""
    return np.abs(np.sin(keys + 1.0) * 1e8).astype(np.int64)


@lru_cache(maxsize=1)
def _noise_table(ratios: int, length: int, seed: int) -> Floats:
    return np.random.default_rng([seed, 1]).standard_normal((ratios, length))


def _normal_own_effects(
    layout: Layout, observed: Observed, hypers: Floats, seed: int
) -> Callable[[Ints, Floats], Floats]:
    """A draw from the prior, moved by what a draw of the observation missed (Matheron's rule)."""
    structure, ratios = layout.structure, layout.structure.ratios
    distinct, which = np.unique(hypers, axis=1, return_inverse=True)
    own = np.stack([structure.own_effect_covariance(one) for one in distinct.T], axis=2)[:, :, None]
    whole = np.stack([structure.covariance(one, "row") for one in distinct.T], axis=2)[:, :, None]

    def effects(rows: Ints, mu: Floats) -> Floats:
        gain = blocks.product(own, blocks.invert(whole + observed.noise[:, :, rows, None])[0])
        root = blocks.root(own - blocks.product(gain, own))
        missed = observed.values[:, rows, None] - mu
        noise = row_noise(layout.rows.key[rows], ratios, mu.shape[2], seed)
        # Indexing would put the draws first in memory, and make the products several times slower.
        gain, root = (part.take(which.ravel(), axis=-1) for part in (gain, root))
        return blocks.times(gain, missed) + blocks.times(root, noise)

    return effects


def _normal_scores(
    layout: Layout, observed: Observed, hypers: Floats, progress: Progress
) -> tuple[Floats, Floats | None]:
    """Leave-one-out: exact for given hyperparameters, and a harmonic mean over some of those."""
    count = int(np.clip(1e4 / len(layout.rows), 2, 64))
    picks, of_counts, of_ratios = np.linspace(0, hypers.shape[1] - 1, count).astype(int), [], []
    for done, hyper in enumerate(hypers.T[picks]):
        progress(done / count)
        mean, covariance = left_out(Solution(layout, observed, hyper), observed)
        tilted = tilt(layout.rows.counts, mean, covariance, layout.structure.dispersion)
        of_counts.append(tilted.log_probability)
        if layout.structure.model is not ShareModel.COUNTS:
            of_ratios.append(normal_log_density(observed.values, mean, covariance))
    if not of_ratios:
        return np.log(count) - np.logaddexp.reduce(-np.array(of_counts)), None
    weights = -np.array(of_ratios)
    total = np.logaddexp.reduce(weights)
    return np.logaddexp.reduce(weights + of_counts) - total, np.log(count) - total


def _stan_data(found: Approximation) -> dict[str, object]:
    layout = found.at_mode.layout
    structure, rows, columns = layout.structure, layout.rows, layout.columns
    of_counts, size = structure.model is ShareModel.COUNTS, structure.ratios * columns
    covariance = found.at_mode.core_covariance[:, :columns, :, :columns].reshape(size, size)
    by_column, by_ratio = structure.coefficient_precisions()
    return {
        "of_counts": int(of_counts),
        "N": len(rows),
        "J": structure.ratios,
        "P": columns,
        "A": structure.areas,
        "T": layout.steps,
        "S": structure.sds_per_level,
        "X": rows.matrix,
        "y": (layout.counts[1:] if of_counts else rows.log_ratios()).T,
        "total": layout.counts.sum(axis=0),
        "area": rows.area + 1,
        "step": rows.step + 1,
        "gaps": np.diff(structure.times),
        "column_precision": (by_column + by_column.T) / 2,
        "ratio_precision": (by_ratio + by_ratio.T) / 2,
        "log_sd_prior": list(LOG_SD_PRIOR),
        "persistence_prior": list(PERSISTENCE_PRIOR),
        "beta_centre": found.at_mode.core[:, :columns].ravel(),
        "beta_root": np.linalg.cholesky(covariance),
    }
