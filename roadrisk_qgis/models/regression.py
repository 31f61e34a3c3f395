"""Least squares, and the choice of covariates by variance inflation and backward elimination."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .arrays import Floats
from .design import Design, Term

MAX_VIF = 10.0
EXACTLY_COLLINEAR = 1e8
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class LinearFit:
    """The result of ordinary least squares."""

    coefficients: Floats
    unscaled_covariance: Floats
    """(X'X)^-1: the coefficients' covariance if the errors have unit variance."""
    residuals: Floats

    @property
    def degrees_of_freedom(self) -> int:
        """Rows less coefficients."""
        return len(self.residuals) - len(self.coefficients)

    @property
    def error_variance(self) -> float:
        """s^2 = the sum of squared residuals / the degrees of freedom."""
        return float(np.square(self.residuals).sum()) / self.degrees_of_freedom


@dataclass(frozen=True)
class Coefficient:
    """A term's effect per unit, and the two-sided test that it is zero."""

    term: str
    estimate: float
    standard_error: float
    p_value: float


@dataclass(frozen=True)
class Dropped:
    """A covariate that was taken out of the model, and why, as a sentence."""

    covariate: str
    reason: str


def least_squares(matrix: Floats, values: Floats) -> LinearFit:
    """b = (X'X)^-1 X'y."""
    gram = matrix.T @ matrix
    # The ridge matters only when a subsample misses a rare class altogether.
    inverse = np.linalg.inv(gram + 1e-14 * gram.diagonal().max() * np.eye(len(gram)))
    coefficients = inverse @ (matrix.T @ values)
    return LinearFit(coefficients, inverse, values - matrix @ coefficients)


def quadratic_form(rows: Floats, matrix: Floats) -> Floats:
    """r' M r for each row r."""
    return np.asarray(np.einsum("ij,ij->i", np.einsum("ij,jk->ik", rows, matrix), rows))


def coefficient_table(
    design: Design, coefficients: Floats, covariance: Floats, degrees_of_freedom: int
) -> list[Coefficient]:
    """Estimates in the covariates' own units, with two-sided t tests."""
    change = design.to_user_units()
    estimates = change @ coefficients
    errors = np.sqrt(quadratic_form(change, covariance))
    p_values = 2 * special.stdtr(degrees_of_freedom, -np.abs(estimates / errors))
    columns = design.column_labels, estimates.tolist(), errors.tolist(), p_values.tolist()
    return [Coefficient(*row) for row in zip(*columns, strict=True)]


def variance_inflation(design: Design, matrix: Floats, terms: list[Term]) -> list[float]:
    """Each term's 1 / (1 - R^2) against the others; for classes, that of their worst contrast."""
    columns = design.positions(terms)
    correlation = np.atleast_2d(np.corrcoef(matrix[:, columns], rowvar=False))
    inverse = np.linalg.inv(correlation + 1e-12 * np.eye(len(columns)))
    blocks = (np.searchsorted(columns, design.positions([term])) for term in terms)
    return [
        float(np.linalg.eigvals(correlation[np.ix_(b, b)] @ inverse[np.ix_(b, b)]).real.max())
        for b in blocks
    ]


def drop_collinear(
    design: Design, matrix: Floats, max_vif: float
) -> tuple[list[Term], list[Dropped]]:
    """Drop constant terms, then the most inflated one until none exceeds `max_vif`."""
    kept = [term for term in design.terms if term.column_labels]
    dropped = [
        Dropped(term.covariate.label, "It has the same value everywhere.")
        for term in design.terms
        if not term.column_labels
    ]
    while len(kept) > 1:
        factors = np.minimum(variance_inflation(design, matrix, kept), EXACTLY_COLLINEAR)
        if factors.max() < max_vif:
            break
        # Of two that mirror each other, the one chosen first stays.
        worst = int(np.flatnonzero(factors >= factors.max() * (1 - 1e-6))[-1])
        reason = (
            "It repeats other covariates exactly."
            if factors[worst] == EXACTLY_COLLINEAR
            else f"It overlaps with other covariates: VIF {factors[worst]:,.1f}, above {max_vif:g}."
        )
        dropped.append(Dropped(kept.pop(worst).covariate.label, reason))
    return kept, dropped


def eliminate_backward(
    design: Design, matrix: Floats, values: Floats
) -> tuple[list[Term], list[Dropped]]:
    """Drop the term with the largest F-test p-value until all are significant.

    Give whitened columns and values, and the tests allow for correlated, unequal errors.
    """
    kept, dropped = list(design.terms), []
    while kept:
        columns = [0, *design.positions(kept)]
        fit = least_squares(matrix[:, columns], values)
        p_values = [_f_test(fit, [columns.index(c) for c in design.positions([t])]) for t in kept]
        worst = int(np.argmax(p_values))
        if p_values[worst] < SIGNIFICANCE:
            break
        reason = f"It has no clear effect: p = {p_values[worst]:.3f}, not below {SIGNIFICANCE}."
        dropped.append(Dropped(kept.pop(worst).covariate.label, reason))
    return kept, dropped


def _f_test(fit: LinearFit, block: list[int]) -> float:
    effect = fit.coefficients[block]
    covariance = fit.error_variance * fit.unscaled_covariance[np.ix_(block, block)]
    statistic = effect @ np.linalg.solve(covariance, effect) / len(block)
    return float(special.fdtrc(len(block), fit.degrees_of_freedom, statistic))
