"""Trend plus kriged residual, with the uncertainty of both."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Bools, Floats, Ints, scatter
from ..progress import Progress, in_chunks
from ..regression import least_squares, quadratic_form
from ..wording import VERY_LIKELY
from .neighbourhoods import Neighbourhood, Targets
from .observations import Sample
from .validation import LeaveOneOut
from .variogram import Variogram


@dataclass(frozen=True)
class Prediction:
    """Of the underlying value, without the noise of one observation."""

    trend: Floats
    value: Floats
    standard_error: Floats
    p_exceed: Floats

    @classmethod
    def of_normal(
        cls,
        trend: Floats,
        value: Floats,
        variance: Floats,
        threshold: float,
        limits: tuple[float, float],
    ) -> "Prediction":
        """p_exceed = Phi((value - threshold) / sd), before the value is kept within limits."""
        error = np.sqrt(variance)
        p_exceed = special.ndtr((value - threshold) / np.maximum(error, 1e-300))
        return cls(trend.clip(*limits), value.clip(*limits), error, p_exceed)

    @property
    def is_hotspot(self) -> Bools:
        """Whether each place is very likely above the threshold."""
        return self.p_exceed > VERY_LIKELY

    @property
    def hotspots(self) -> int:
        """How many places are very likely above the threshold."""
        return int(self.is_hotspot.sum())

    @property
    def predicted(self) -> int:
        """How many places have a prediction."""
        return int(np.isfinite(self.value).sum())

    def scattered(self, rows: Ints, size: int) -> "Prediction":
        """At the positions `rows` among `size` places, with NaN at the others."""
        return Prediction(*(scatter(column, rows, size) for column in vars(self).values()))


class Predictor:
    """With simple kriging weights w, u = x - X'w and coefficients b of covariance V:

        value = w'y + u'b        variance = simple kriging variance + u'Vu

    b is the generalised least-squares estimate, so with all neighbours this is universal kriging.
    With `ordinary`, the covariates' coefficients are those of ordinary least squares, taken as
    known, and only the mean is estimated so: ordinary kriging of the regression's residuals.
    """

    def __init__(
        self,
        sample: Sample,
        variogram: Variogram,
        neighbourhood: Neighbourhood,
        ordinary: bool,
        progress: Progress,
    ) -> None:
        self.sample, self.variogram, self._neighbourhood = sample, variogram, neighbourhood
        self._ordinary = least_squares(sample.matrix, sample.values)
        self._estimated = slice(1) if ordinary else slice(None)
        self._columns = np.column_stack(
            [self._ordinary.residuals, sample.matrix[:, self._estimated]]
        )
        whitened = neighbourhood.whiten(variogram, self._columns, progress)
        self._correction = least_squares(whitened[:, 1:], whitened[:, 0])
        self.coefficients = self._ordinary.coefficients.copy()
        self.covariance = self._ordinary.error_variance * self._ordinary.unscaled_covariance
        if not ordinary:
            self.coefficients += self._correction.coefficients
            self.covariance = self._correction.unscaled_covariance

    def predict(
        self,
        targets: Targets,
        matrix: Floats,
        threshold: float,
        limits: tuple[float, float],
        allowance: float,
        progress: Progress,
    ) -> Prediction:
        """Predict at `targets`, whose trend columns are `matrix`. Fastest in spatial order."""

        def predict_part(part: slice) -> Floats:
            kriged, variance = self._neighbourhood.krige(
                self.variogram, self._columns, targets[part]
            )
            rows = matrix[part]
            unexplained = rows[:, self._estimated] - kriged[:, 1:]
            value = (
                _times(rows, self._ordinary.coefficients)
                + kriged[:, 0]
                + _times(unexplained, self._correction.coefficients)
            )
            variance += quadratic_form(unexplained, self._correction.unscaled_covariance)
            trend = _times(rows, self.coefficients)
            found = Prediction.of_normal(trend, value, variance + allowance, threshold, limits)
            return np.array(list(vars(found).values()))

        parts = in_chunks(predict_part, len(targets), self._neighbourhood.chunk, progress)
        return Prediction(*np.hstack(parts))

    def leave_one_out(self, limits: tuple[float, float], progress: Progress) -> LeaveOneOut:
        """Leaves each row out of the trend too, by dividing by 1 - its leverage."""
        found = self._neighbourhood.leave_one_out(self.variogram, self._columns, progress)
        unexplained = found.columns[:, 1:]
        errors = found.columns[:, 0] - unexplained @ self._correction.coefficients
        leverage = quadratic_form(unexplained, self._correction.unscaled_covariance)
        remaining = np.maximum(1 - leverage / found.variance, 1e-3)
        remaining[self.sample.alone_in_class] = np.nan
        predicted = (self.sample.values - errors / remaining).clip(*limits)
        return LeaveOneOut(self.sample.values, predicted, np.sqrt(found.variance / remaining))


def _times(rows: Floats, coefficients: Floats) -> Floats:
    # Not `@`: inside worker threads, BLAS would start threads of its own and fight for the cores.
    return np.asarray(np.einsum("ij,j->i", rows, coefficients))
