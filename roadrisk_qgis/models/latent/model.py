"""A latent Gaussian model, and the normal approximation to its posterior.

Each row has a linear predictor  eta = A u + X b.  The effects u are many, with the sparse prior
N(0, Q^-1) and perhaps constraints C u = 0. The coefficients b are few, with independent normal
or flat priors. The data depend on eta row by row; offsets and exposures belong to the likelihood.

    model = LatentModel(design=A, structure=Q, fixed=X, fixed_precision=..., constraints=C)

    def log_posterior(theta):
        prior = Prior.joined([Prior(Q1(theta), log_det_1), Prior(Q2(theta), log_det_2)])
        return model.fit(prior, likelihood, start=previous).log_marginal + log_prior(theta)

    best = search.maximise(log_posterior, start, lower, upper, "The model")

A row to predict is a row like any other, to which the likelihood gives no gradient or curvature.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from ..arrays import Floats, expand
from ..errors import InputError
from ..progress import SILENT, Progress
from .sparse_ldl import NotPositiveDefinite, Pattern

Likelihood = Callable[[Floats], tuple[float, Floats, Floats]]
"""From eta: the log likelihood, its gradient by row, and minus its second derivative (>= 0)."""

_MAX_NEWTON_STEPS = 100
_STEPS_PER_FACTORISATION = 4
_CONVERGED = 1e-10


@dataclass(frozen=True)
class Prior:
    """The effects' prior N(0, Q^-1), as Q and ln det Q."""

    precision: sparse.spmatrix
    """Symmetric, both triangles stored. It may be singular, if constraints or data make up."""
    log_determinant: float
    """Within the constraints. Terms that no hyperparameter changes only shift `log_marginal`."""

    @classmethod
    def joined(cls, priors: Sequence["Prior"]) -> "Prior":
        """Independent blocks of effects, in the order of the design's columns."""
        precision = sparse.block_diag([prior.precision for prior in priors], format="csc")
        return cls(precision, sum(prior.log_determinant for prior in priors))


class LatentModel:
    """What stays the same while the hyperparameters change. Make it once: it keeps the ordering.

    `design` is A, with a few entries per row and at least one column. `structure` has an entry
    wherever a prior's precision ever will. `fixed` is X, and a `fixed_precision` of zero is a
    flat prior. `constraints` is C, with independent rows; each costs two dense columns.

    A state is one vector: u, then b.
    """

    def __init__(
        self,
        design: sparse.spmatrix,
        structure: sparse.spmatrix,
        fixed: Floats | None = None,
        fixed_precision: Floats | float = 0.0,
        fixed_mean: Floats | float = 0.0,
        constraints: sparse.spmatrix | Floats | None = None,
    ) -> None:
        self.design = sparse.csr_matrix(design, dtype=np.float64, copy=True)
        self.design.sum_duplicates()
        rows, self.size = self.design.shape
        self.fixed = np.empty((rows, 0)) if fixed is None else fixed
        self.fixed_precision = np.zeros(self.fixed.shape[1]) + fixed_precision
        self.fixed_mean = np.zeros(self.fixed.shape[1]) + fixed_mean
        self.constraints = sparse.csr_matrix((0, self.size) if constraints is None else constraints)

        # Each pair of entries in a row of A gives a term of A' W A, and one of diag(A Z A').
        entries = self.design.tocoo()
        one, ahead = expand(self.design.indptr[entries.row + 1] - np.arange(entries.nnz))
        left, right = entries.col[one], entries.col[one + ahead]
        places = sparse.coo_matrix(structure)
        self.pattern = Pattern(self.size, np.append(places.row, left), np.append(places.col, right))
        products = entries.data[one] * entries.data[one + ahead]
        self.pairs = sparse.csr_matrix(
            (products, (entries.row[one], self.pattern.slots(left, right))),
            shape=(rows, len(self.pattern)),
        )

    def predictor(self, state: Floats) -> Floats:
        """eta for a state, or for each column of states."""
        return self.design @ state[: self.size] + self.fixed @ state[self.size :]

    def transposed(self, by_row: Floats) -> Floats:
        """[A X]' by_row: a gradient in eta as a gradient in the state."""
        return np.concatenate([self.design.T @ by_row, self.fixed.T @ by_row])

    def covariance(
        self, precision: sparse.spmatrix, weights: Floats, progress: Progress = SILENT
    ) -> "Covariance":
        """The state's covariance given curvatures by row. With zeros and no X, the prior's."""
        return Covariance(self, self.pattern.values_of(precision), weights, progress)

    def fit_normal(
        self, prior: Prior, values: Floats, weights: Floats, progress: Progress = SILENT
    ) -> "LatentPosterior":
        """The exact posterior for values ~ N(eta, 1 / weights). Weight zero: not observed."""
        covariance = self.covariance(prior.precision, weights, progress)
        seen = weights > 0
        values = np.where(seen, values, 0.0)
        pull = self._log_prior(prior, np.zeros(self.size + len(self.fixed_mean)))[1]
        state = covariance.times(self.transposed(weights * values) + pull)
        misfit = weights @ np.square(values - self.predictor(state))
        log_likelihood = (np.log(weights[seen] / (2 * np.pi)).sum() - misfit) / 2
        return self._posterior(prior, state, covariance, float(log_likelihood))

    def fit(
        self,
        prior: Prior,
        likelihood: Likelihood,
        start: Floats | None = None,
        progress: Progress = SILENT,
        similar: "Covariance | None" = None,
    ) -> "LatentPosterior":
        """The Laplace approximation: Newton's method to the mode, and the curvature there.

        `start` is a state within the constraints; an earlier fit's saves most of the steps.
        `similar` is the covariance of a fit close to this one, and saves a factorisation.
        `progress` is only polled for a cancel, so pass `progress.held()`.
        """
        values = self.pattern.values_of(prior.precision)

        def at(state: Floats) -> _Point:
            # A step too far overflows, and is then shortened.
            with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
                log_likelihood, slopes, curvatures = likelihood(self.predictor(state))
                log_prior, pull = self._log_prior(prior, state)
                gradient = self.transposed(slopes) + pull
            return _Point(state, log_likelihood, log_likelihood + log_prior, gradient, curvatures)

        point = at(np.append(np.zeros(self.size), self.fixed_mean) if start is None else start)
        if similar:
            point = _climb(at, point, similar)
        for _ in range(_MAX_NEWTON_STEPS):
            covariance = Covariance(self, values, point.curvatures, progress)
            before, point = point, _climb(at, point, covariance)
            if point is before:
                return self._posterior(prior, point.state, covariance, point.log_likelihood)
            del covariance  # A country's takes gigabytes, and the next would sit beside it.
        raise _not_converged()

    def _log_prior(self, prior: Prior, state: Floats) -> tuple[float, Floats]:
        """The exponent of the prior's density, and its gradient."""
        effects, shift = state[: self.size], state[self.size :] - self.fixed_mean
        pull = -np.append(prior.precision @ effects, self.fixed_precision * shift)
        return float(pull @ np.append(effects, shift)) / 2, pull

    def _posterior(
        self, prior: Prior, state: Floats, covariance: "Covariance", log_likelihood: float
    ) -> "LatentPosterior":
        proper = self.fixed_precision[self.fixed_precision > 0]
        volume = prior.log_determinant + np.log(proper).sum() - covariance.log_determinant
        log_marginal = log_likelihood + self._log_prior(prior, state)[0] + float(volume) / 2
        return LatentPosterior(
            state, self.predictor(state), covariance, log_likelihood, log_marginal
        )


class Covariance:
    """The inverse of the posterior precision of the state, within the constraints.

    Only the effects' block H = Q + A' W A is factorised. Constraints take a low-rank term from
    its inverse, and the coefficients add one through their Schur complement. An intrinsic prior
    can leave H singular, so each constraint pins one effect, and the pin is taken out again
    exactly, as if it were one more coefficient.
    """

    def __init__(
        self, model: LatentModel, prior_values: Floats, weights: Floats, progress: Progress
    ) -> None:
        self.model = model
        constraints, count = model.constraints, model.constraints.shape[0]
        values = prior_values + model.pairs.T @ weights
        pinned = constraints.indices[constraints.indptr[:-1]]
        strength = values[model.pattern.diagonal[pinned]]
        np.add.at(values, model.pattern.diagonal[pinned], strength)
        self._factor = model.pattern.factorise(values, progress)

        self._removed = np.empty((model.size, 0))
        self.log_determinant = self._factor.log_determinant
        """Of the precision, within the constraints."""
        if count:
            spread = self._factor.solve(constraints.T.toarray())
            root, log_determinant = _inverse_root(constraints @ spread)
            self._removed = spread @ root
            plain = np.linalg.slogdet((constraints @ constraints.T).toarray())[1]
            self.log_determinant += log_determinant - plain + float(np.log(strength).sum())

        weighted = weights[:, None] * model.fixed
        width = weighted.shape[1]
        border = np.zeros((model.size, width + count))
        border[:, :width] = model.design.T @ weighted
        border[pinned, width + np.arange(count)] = 1.0
        corner = np.diag(np.append(model.fixed_precision, 1 / strength))
        corner[:width, :width] += model.fixed.T @ weighted
        del weighted
        response = self._solve(border)
        root, log_determinant = _inverse_root(corner - border.T @ response)
        del border
        self._added = np.vstack([response @ -root, root[:width]])
        self.log_determinant += log_determinant
        self._selected: Floats | None = None

    @property
    def of_coefficients(self) -> Floats:
        """The covariance matrix of b."""
        root = self._added[self.model.size :]
        return root @ root.T

    def times(self, vector: Floats) -> Floats:
        """The covariance times a vector of the state's length, or times columns of them."""
        result = self._added @ (self._added.T @ vector)
        result[: self.model.size] += self._solve(vector[: self.model.size])
        return result

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """`count` columns with this covariance and mean zero. Add the posterior's state."""
        effects = self._factor.draw(rng, count)
        if self._removed.shape[1]:
            constraints = self.model.constraints
            effects -= self._removed @ np.linalg.solve(
                constraints @ self._removed, constraints @ effects
            )
        result = self._added @ rng.standard_normal((self._added.shape[1], count))
        result[: self.model.size] += effects
        return result

    def predictor_variances(self, progress: Progress = SILENT) -> Floats:
        """The variance of each row's eta, the coefficients' uncertainty included."""
        model = self.model
        both_triangles = 2 * self._selected_inverse(progress)
        both_triangles[model.pattern.diagonal] /= 2
        removed, added = model.design @ self._removed, model.predictor(self._added)
        return model.pairs @ both_triangles - _squares(removed) + _squares(added)

    def _selected_inverse(self, progress: Progress) -> Floats:
        if self._selected is None:
            self._selected = self._factor.selected_inverse(progress)
        return self._selected

    def _solve(self, right: Floats) -> Floats:
        if not right.size:
            return right
        solved = self._factor.solve(right)
        if self._removed.shape[1]:
            solved -= self._removed @ (self._removed.T @ right)
        return solved


@dataclass(frozen=True)
class LatentPosterior:
    """The normal approximation to the posterior of the state, at its mode."""

    state: Floats
    """The mode."""
    predictor: Floats
    """eta at the mode."""
    covariance: Covariance
    log_likelihood: float
    log_marginal: float
    """log p(data | hyperparameters). With flat priors on b, the restricted likelihood."""

    @property
    def effects(self) -> Floats:
        """The effects u at the mode."""
        return self.state[: self.covariance.model.size]

    @property
    def coefficients(self) -> Floats:
        """The coefficients b at the mode."""
        return self.state[self.covariance.model.size :]


@dataclass(frozen=True)
class _Point:
    state: Floats
    log_likelihood: float
    log_density: float
    gradient: Floats
    curvatures: Floats


def _climb(at: Callable[[Floats], _Point], point: _Point, covariance: Covariance) -> _Point:
    """Steps with one factorisation, for as long as it does well. At the mode, `point` itself."""
    previous = np.inf
    for reuse in range(_STEPS_PER_FACTORISATION):
        step = covariance.times(point.gradient)
        gain = float(step @ point.gradient)
        if gain < (_CONVERGED / 100 if reuse else _CONVERGED) or gain > previous / 10:
            break
        point, previous = _advance(at, point, step), gain
    return point


def _advance(at: Callable[[Floats], _Point], point: _Point, step: Floats) -> _Point:
    """The longest of the step's halvings that loses no more than rounding error."""
    enough = point.log_density - 1e-9 * (1 + abs(point.log_density))
    for halving in range(50):
        trial = at(point.state + step / 2**halving)
        if trial.log_density >= enough:
            return trial
    raise _not_converged()


def _not_converged() -> InputError:
    return InputError(
        "The fit did not converge. Look for extreme values, and for a covariate or class "
        "that alone explains the data."
    )


def _inverse_root(matrix: Floats) -> tuple[Floats, float]:
    """R with R R' = matrix^-1, and the matrix's log determinant."""
    if not len(matrix):
        return matrix, 0.0
    try:
        lower = linalg.cholesky(matrix, lower=True)
    except ValueError as error:
        raise NotPositiveDefinite from error
    return np.linalg.inv(lower).T, 2 * float(np.log(lower.diagonal()).sum())


def _squares(matrix: Floats) -> Floats:
    return np.einsum("ij,ij->i", matrix, matrix)
