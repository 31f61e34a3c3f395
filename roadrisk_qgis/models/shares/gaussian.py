"""The exact posterior of the effects, given the hyperparameters and normal observations.

The rows' own effects are integrated out, and then the areas', each as a small block. What is left
is a dense core of the coefficients and the time steps, so the work grows with the rows and areas
only linearly.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg, sparse

from ..arrays import Floats, Ints
from . import blocks
from .multinomial import effective
from .structure import ShareRows, Structure


@dataclass(frozen=True)
class Observed:
    """values[:, i] is normal around mu[i], with the row level's covariance plus noise[:, :, i]."""

    values: Floats
    noise: Floats


class Layout:
    """What stays the same from one solution to the next."""

    def __init__(self, structure: Structure, rows: ShareRows) -> None:
        self.structure, self.rows = structure, rows
        self.columns, self.steps = rows.matrix.shape[1], len(structure.times)
        self.core = self.columns + self.steps
        self.by_area, self.by_step = (
            _summing(rows.area, structure.areas),
            _summing(rows.step, self.steps),
        )
        self.counts = effective(rows.counts, structure.dispersion)
        self.cell = rows.area * self.steps + rows.step
        self.coefficient_precision = np.kron(*structure.coefficient_precisions()[::-1])

    def predictor(self, core: Floats, areas: Floats, rows: ShareRows) -> Floats:
        """mu, from effects that are ratios by terms, with or without a last axis of draws."""
        mu = (rows.matrix @ core[:, : self.columns].reshape(len(core), self.columns, -1)).reshape(
            len(core), len(rows), *core.shape[2:]
        )
        if self.steps:
            mu += core[:, self.columns + rows.step]
        if self.structure.areas:
            mu += areas[:, rows.area]
        return np.asarray(mu)


class Solution:
    """The normal posterior of the effects, and the log posterior of these hyperparameters."""

    def __init__(self, layout: Layout, observed: Observed, hyper: Floats) -> None:
        self.layout, self.hyper, structure = layout, hyper, layout.structure
        ratios, areas, size = structure.ratios, structure.areas, structure.ratios * layout.core
        self.weight, row_logs = blocks.invert(
            observed.noise + structure.covariance(hyper, "row")[:, :, None]
        )
        core, cross, own = self._information()
        log_determinants = row_logs.sum() + self._add_priors(core, own)
        pulls = blocks.times(self.weight, observed.values).T
        core_pull = np.vstack([layout.rows.matrix.T @ pulls, layout.by_step @ pulls]).T.ravel()
        area_pull = (layout.by_area @ pulls)[:, :, None]

        # With the areas' blocks as L L': whiten is L^-1, and link is L^-1 times the cross terms.
        self._whiten = np.linalg.inv(np.linalg.cholesky(own))
        self._link = (self._whiten @ cross.reshape(areas, ratios, size)).reshape(-1, size)
        white_pull = (self._whiten @ area_pull).ravel()
        reduced = core.reshape(size, size) - self._link.T @ self._link
        self._lower = linalg.cholesky(reduced, lower=True, check_finite=False)
        pull = core_pull - white_pull @ self._link
        mean = linalg.cho_solve((self._lower, True), pull, check_finite=False)
        self.core = mean.reshape(ratios, layout.core)
        self.areas = self._to_areas((white_pull - self._link @ mean)[:, None])[:, :, 0]
        self.mu = layout.predictor(self.core, self.areas, layout.rows)
        self.weighted_residuals = blocks.times(self.weight, observed.values - self.mu)

        log_determinants += 2 * np.log(self._lower.diagonal()).sum()
        log_determinants -= 2 * np.log(np.einsum("ajj->aj", self._whiten)).sum()
        misfit = (observed.values * self.weighted_residuals).sum()
        self.log_posterior = structure.log_prior(hyper)[0] - float(log_determinants + misfit) / 2

    def draw(self, rng: np.random.Generator, pairs: int) -> tuple[Floats, Floats]:
        """The core and the areas: ratios by terms by draws. Mirrored pairs keep the mean exact."""
        noise = rng.standard_normal((len(self._lower), pairs))
        core = linalg.solve_triangular(
            self._lower, noise, trans="T", lower=True, check_finite=False
        )
        areas = self._to_areas(rng.standard_normal((len(self._link), pairs)) - self._link @ core)
        core = core.reshape(*self.core.shape, pairs)
        return (
            self.core[:, :, None] + np.concatenate([core, -core], axis=2),
            self.areas[:, :, None] + np.concatenate([areas, -areas], axis=2),
        )

    @cached_property
    def core_covariance(self) -> Floats:
        """Ratios by terms, twice."""
        inverse = linalg.lapack.dpotri(self._lower, lower=True)[0]
        return np.asarray((inverse + np.tril(inverse, -1).T).reshape(self.core.shape * 2))

    @cached_property
    def mu_covariance(self) -> Floats:
        """The posterior covariance of each row's mu: ratios by ratios by rows."""
        layout, ratios = self.layout, len(self.core)
        rows, columns, core = layout.rows, layout.columns, self.core_covariance
        x, step = rows.matrix, columns + rows.step
        with_core, among = self._area_covariances
        result = np.zeros(self.weight.shape)
        for j, k in combinations_with_replacement(range(ratios), 2):
            by_column = x @ core[j, :columns, k, :columns]
            if layout.steps:
                both = core[j, :, k] + core[k, :, j]
                by_column += both[step, :columns]
                result[j, k] += core[j, :, k].diagonal()[step]
            if len(among):
                both = with_core[j, :, k] + with_core[k, :, j]
                by_column += both[rows.area, :columns]
                result[j, k] += among[rows.area, j, k]
                result[j, k] += both[rows.area, step] if layout.steps else 0
            result[j, k] += np.einsum("ic,ic->i", by_column, x)
            result[k, j] = result[j, k]
        return result

    @cached_property
    def left_out_weight(self) -> Floats:
        """The precision of each row's values, as predicted from all other rows."""
        spread = blocks.product(blocks.product(self.weight, self.mu_covariance), self.weight)
        return self.weight - spread

    def gradient(self) -> Floats:
        """Of `log_posterior`, from the effects' second moments (Fisher's identity)."""
        structure, hyper, columns = self.layout.structure, self.hyper, self.layout.columns
        pulls, ratios = self.weighted_residuals, structure.ratios
        slopes, persistence = {"row": pulls @ pulls.T - self.left_out_weight.sum(axis=2)}, []

        def slope(level: str, moments: Floats, count: int) -> Floats:
            precision = np.linalg.inv(structure.covariance(hyper, level))
            return np.asarray(precision @ moments @ precision - count * precision)

        if structure.areas:
            moments = self.areas @ self.areas.T + self._area_covariances[1].sum(axis=0)
            slopes["area"] = slope("area", moments, structure.areas)
        if self.layout.steps:
            time = self.core[:, columns:]
            moments = self.core_covariance[:, columns:, :, columns:] + np.multiply.outer(time, time)
            correlation, change = structure.time_correlation(hyper)
            inverse = structure.time_precision(hyper)[0]
            slopes["time"] = slope("time", np.einsum("jskt,st->jk", moments, inverse), len(inverse))
            precision = np.linalg.inv(structure.covariance(hyper, "time"))
            excess = np.einsum("jskt,jk->st", moments, precision) - ratios * correlation
            persistence = [[(inverse @ excess @ inverse * change).sum() / 2]]
        by_level = [
            np.append(matrix.diagonal(), matrix.sum())[: structure.sds_per_level]
            * structure.variances(hyper, level)
            for level, matrix in slopes.items()
        ]
        return np.asarray(np.concatenate(by_level + persistence) + structure.log_prior(hyper)[1])

    def _information(self) -> tuple[Floats, Floats, Floats]:
        """The data's precision: within the core, between areas and core, and within each area."""
        layout, ratios, areas = self.layout, len(self.weight), self.layout.structure.areas
        x, columns, steps = layout.rows.matrix, layout.columns, layout.steps
        core = np.zeros((ratios, layout.core) * 2)
        cross, own = (
            np.zeros((areas, ratios, ratios, layout.core)),
            np.zeros((areas, ratios, ratios)),
        )
        diagonal = np.arange(columns, layout.core)
        for j, k in combinations_with_replacement(range(ratios), 2):
            weighted, block = x * self.weight[j, k, :, None], core[j, :, k]
            block[:columns, :columns] = x.T @ weighted
            if steps:
                block[columns:, :columns] = by_step = layout.by_step @ weighted
                block[:columns, columns:] = by_step.T
                block[diagonal, diagonal] = by_step[:, 0]  # The first column is the intercept.
            core[k, :, j] = block
            if areas:
                cross[:, j, k, :columns] = layout.by_area @ weighted
                own[:, j, k] = own[:, k, j] = cross[:, j, k, 0]
                if steps:
                    cells = np.bincount(layout.cell, self.weight[j, k], areas * steps)
                    cross[:, j, k, columns:] = cells.reshape(areas, steps)
                cross[:, k, j] = cross[:, j, k]
        return core, cross, own

    def _add_priors(self, core: Floats, own: Floats) -> float:
        """Returns the log determinant of the prior covariance, as far as it varies."""
        structure, columns, total = self.layout.structure, self.layout.columns, 0.0
        ratios = structure.ratios
        prior = self.layout.coefficient_precision.reshape((ratios, columns) * 2)
        core[:, :columns, :, :columns] += prior
        if structure.areas:
            covariance = structure.covariance(self.hyper, "area")
            own += np.linalg.inv(covariance)
            total += structure.areas * np.linalg.slogdet(covariance)[1]
        if self.layout.steps:
            covariance = structure.covariance(self.hyper, "time")
            inverse, log_determinant = structure.time_precision(self.hyper)
            precision = np.linalg.inv(covariance)
            core[:, columns:, :, columns:] += precision[:, None, :, None] * inverse[:, None]
            total += len(inverse) * np.linalg.slogdet(covariance)[1] + ratios * log_determinant
        return total

    def _to_areas(self, white: Floats) -> Floats:
        stacked = white.reshape(*self._whiten.shape[:2], white.shape[1])
        return np.asarray((self._whiten.transpose(0, 2, 1) @ stacked).transpose(1, 0, 2))

    @cached_property
    def _area_covariances(self) -> tuple[Floats, Floats]:
        """With the core (ratio, area, ratio, term), and within each area (area, ratio, ratio)."""
        size = len(self._lower)
        follows = self._to_areas(self._link)
        with_core = -(follows.reshape(-1, size) @ self.core_covariance.reshape(size, size))
        with_core = with_core.reshape(follows.shape)
        among = self._whiten.transpose(0, 2, 1) @ self._whiten
        among -= with_core.transpose(1, 0, 2) @ follows.transpose(1, 2, 0)
        return with_core.reshape(*follows.shape[:2], *self.core.shape), among


def _summing(group: Ints, count: int) -> sparse.csr_matrix:
    """The matrix that sums the rows of each group."""
    if not count:
        return sparse.csr_matrix((0, len(group)))
    return sparse.csr_matrix(
        (np.ones(len(group)), (group, np.arange(len(group)))), (count, len(group))
    )
