"""Smeed's law, classic and fitted. F is deaths, V vehicles and P population."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats
from ..regression import least_squares, quadratic_form

MIN_ROWS = 4
LEAST_SPREAD = 1e-6
"""A standard deviation of ln(V/P) below this is rounding, and gives no slope."""


def classic(vehicles: Floats, population: Floats) -> Floats:
    """F = 0.0003 V (V/P)^(-2/3)"""
    return np.asarray(0.0003 * vehicles * (vehicles / population) ** (-2 / 3))


@dataclass(frozen=True)
class Form:
    """ln(F/V) or ln(F/P) = ln alpha + beta ln(V/P), with its analysis of variance."""

    alpha: float
    ln_alpha: float
    ln_alpha_se: float
    beta: float
    beta_se: float
    r2: float
    regression_ss: float
    residual_ss: float
    residual_df: int
    f_statistic: float
    p_value: float


class Line:
    """Least squares of ln(F/P) on ln(V/P). The per-vehicle form is this line with beta - 1."""

    def __init__(self, motorisation: Floats, log_rate: Floats) -> None:
        self._centre, self._scale = float(motorisation.mean()), float(motorisation.std())
        self._fit = least_squares(self._matrix(motorisation), log_rate)

    def predict(self, motorisation: Floats) -> tuple[Floats, Floats]:
        """ln(F/P), and half the width of its 95% prediction interval."""
        fit, matrix = self._fit, self._matrix(motorisation)
        spread = np.sqrt(fit.error_variance * (1 + quadratic_form(matrix, fit.unscaled_covariance)))
        return matrix @ fit.coefficients, special.stdtrit(fit.degrees_of_freedom, 0.975) * spread

    def leverage(self, motorisation: Floats) -> Floats:
        """h = x' (X'X)^-1 x at each of these values of ln(V/P)."""
        return quadratic_form(self._matrix(motorisation), self._fit.unscaled_covariance)

    def form(self, per_vehicle: bool) -> Form:
        """The coefficients and the analysis of variance, with ln(F/V) or ln(F/P) as response."""
        fit, origin = self._fit, np.zeros(1)
        ln_alpha = float(self.predict(origin)[0][0])
        slope = float(fit.coefficients[1] / self._scale)
        beta = slope - 1 if per_vehicle else slope
        spread = len(fit.residuals) * self._scale**2
        explained, left = beta**2 * spread, fit.error_variance * fit.degrees_of_freedom
        statistic = explained / max(fit.error_variance, 1e-300)
        return Form(
            alpha=float(np.exp(ln_alpha)) if ln_alpha < 700 else np.nan,
            ln_alpha=ln_alpha,
            ln_alpha_se=float(np.sqrt(fit.error_variance * self.leverage(origin)[0])),
            beta=beta,
            beta_se=float(np.sqrt(fit.error_variance / spread)),
            r2=explained / max(explained + left, 1e-300),
            regression_ss=explained,
            residual_ss=left,
            residual_df=fit.degrees_of_freedom,
            f_statistic=statistic,
            p_value=float(special.fdtrc(1, fit.degrees_of_freedom, statistic)),
        )

    def _matrix(self, motorisation: Floats) -> Floats:
        matrix = np.ones((len(motorisation), 2))
        matrix[:, 1] = (motorisation - self._centre) / self._scale
        return matrix


def deaths_from(log_rate: Floats, population: Floats) -> Floats:
    """A wild extrapolation stops at the whole population."""
    return np.asarray(population * np.exp(np.minimum(log_rate, 0)))
