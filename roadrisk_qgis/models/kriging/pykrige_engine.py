"""The second engine: PyKrige's universal kriging of a fitted model, from all of its features.

PyKrige has one nugget for all points, and counts it as part of what is predicted. So it gets
the field's variogram alone, and each feature's noise goes on the diagonal of its matrix, as in
kriging with measurement error. The covariates are its specified drift, so its variance holds the
trend's uncertainty.
"""

from typing import Any

import numpy as np
from pykrige import UniversalKriging

from ..arrays import Floats
from ..errors import InputError
from ..progress import Progress, in_background
from ..regression import least_squares
from .observations import Sample
from .predictor import Prediction, Predictor
from .variogram import Variogram

_PAIRS_AT_A_TIME = 8_000_000
"""Of a feature and a target. PyKrige inverts its matrix anew in every call, so calls are large."""
_PROBES, _TOLERANCE = 32, 0.01


class PyKrigePredictor:
    """Stands in for a `Predictor` that uses all features, and has its sample and variogram."""

    def __init__(self, built_in: Predictor, ordinary: bool) -> None:
        self._built_in, sample, variogram = built_in, built_in.sample, built_in.variogram
        self._regression = least_squares(sample.matrix, sample.values)
        self._drift = slice(0) if ordinary else slice(1, None)
        # In standard deviations, so that the matrix is well conditioned in any unit.
        noise = variogram.noise(sample.inverse_sizes)
        self._unit = float(np.sqrt(variogram.partial_sill + noise.mean()))
        self._kriging = _NoisyKriging(
            sample, self._regression.residuals, sample.matrix[:, self._drift], variogram, self._unit
        )

    def predict(
        self,
        targets: Floats,
        matrix: Floats,
        threshold: float,
        limits: tuple[float, float],
        allowance: float,
        progress: Progress,
    ) -> Prediction:
        """As `Predictor.predict`. One call at a time, since each takes some hundred megabytes."""
        value, variance = np.empty((2, len(targets)))
        size = _PAIRS_AT_A_TIME // len(self._built_in.sample.rows)
        for start in range(0, len(targets), size):
            part, waiting = slice(start, start + size), progress.held(start / len(targets))
            value[part], variance[part] = self._krige(targets[part], matrix[part], waiting)
        trend = matrix @ self._built_in.coefficients
        return Prediction.of_normal(trend, value, variance + allowance, threshold, limits)

    def require_accuracy(self, progress: Progress) -> None:
        """Refuse a system that PyKrige solves wrongly, as it does a nearly singular one."""
        sample, unbounded = self._built_in.sample, (-np.inf, np.inf)
        points, matrix = sample.points[:_PROBES] + sample.spacing / 2, sample.matrix[:_PROBES]
        exact = self._built_in.predict(points, matrix, 0.0, unbounded, 0.0, progress)
        value, variance = self._krige(points, matrix, progress)
        errors = np.abs([value - exact.value, np.sqrt(variance) - exact.standard_error])
        if not errors.max() <= _TOLERANCE * exact.standard_error.mean():
            raise _inaccurate()

    def _krige(self, targets: Floats, matrix: Floats, progress: Progress) -> tuple[Floats, Floats]:
        drift = list(matrix[:, self._drift].T)
        try:
            residual, variance = in_background(
                lambda: self._kriging.execute("points", *targets.T, specified_drift_arrays=drift),
                progress,
            )
        except np.linalg.LinAlgError:
            raise _inaccurate() from None
        value = matrix @ self._regression.coefficients + self._unit * np.asarray(residual)
        return value, self._unit**2 * np.asarray(variance).clip(min=0)


class _NoisyKriging(UniversalKriging):
    """Universal kriging of `values` / `unit`, each of which has a noise variance of its own."""

    def __init__(
        self, sample: Sample, values: Floats, drift: Floats, variogram: Variogram, unit: float
    ) -> None:
        # The constructor solves a system for every point, for statistics that nothing here uses:
        # minutes for 2,000 points. So it sees a few stand-ins, and the data are set afterwards.
        few = np.arange(4.0)
        super().__init__(
            x=few,
            y=few,
            z=few,
            variogram_model=variogram.model.name.lower(),
            variogram_parameters={"psill": 1.0, "range": 1.0, "nugget": 0.0},
            drift_terms=["specified"] if drift.size else [],
            specified_drift=[few] * drift.shape[1],
        )
        reach, nugget = variogram.range * variogram.model.pykrige_range, 0.0
        self.variogram_model_parameters = [variogram.partial_sill / unit**2, reach, nugget]
        self.X_ADJUSTED, self.Y_ADJUSTED = self.X_ORIG, self.Y_ORIG = sample.points.T
        self.Z, self.specified_drift_data_arrays = values / unit, list(drift.T)
        self._noise = variogram.noise(sample.inverse_sizes) / unit**2
        self._matrix: Floats | None = None

    def _get_kriging_matrix(self, *sizes: Any) -> Floats:
        """PyKrige's holds the negated semivariances, which are the covariances less the sill."""
        if self._matrix is None:
            self._matrix = super()._get_kriging_matrix(*sizes)
            points = np.arange(len(self._noise))
            self._matrix[points, points] += self._noise
        return self._matrix


def _inaccurate() -> InputError:
    return InputError(
        "PyKrige cannot solve this kriging system accurately, which happens when the nugget is "
        "near 0 and features coincide or the variogram is Gaussian. Set a larger nugget, or use "
        "the built-in engine."
    )
