"""Regression kriging from start to end: choose covariates, fit the variogram, cross-validate.

value = trend(covariates) + field(place) + noise,    Var(noise) = nugget + sampling / n
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Ints
from ..design import Covariate, Term
from ..errors import InputError
from ..neighbours import PointTree
from ..progress import SILENT, Progress, in_background
from ..regression import (
    EXACTLY_COLLINEAR,
    MAX_VIF,
    Coefficient,
    Dropped,
    drop_collinear,
    eliminate_backward,
    least_squares,
)
from .allowance import variogram_allowance
from .empirical import EmpiricalVariogram, empirical_variogram, residual_table
from .engines import KrigingEngine, check_pykrige_size
from .likelihood import Evaluation, Likelihood
from .neighbourhoods import Conditioning, check_neighbours, neighbourhood_of
from .observations import Observations, Sample
from .predictor import Prediction, Predictor
from .prior import EVIDENCE_OF_FIELD, handicap
from .validation import LeaveOneOut, Signal, rmse_gain
from .variogram import FixedParameters, Variogram, VariogramModel, fit_least_squares

if TYPE_CHECKING:
    from .pykrige_engine import PyKrigePredictor

_FEWEST_TO_FIT, _FEWEST_TO_KRIGE = 10, 2
_EVIDENCE_AGAINST_FIT = 3.9
"""Half the 95% point of chi-squared with 3 degrees of freedom."""


class Fitting(Enum):
    """How the variogram's parameters are estimated."""

    AUTOMATIC = auto()
    """The paper's least-squares fit, unless the likelihood rejects it or there are sample sizes."""
    LEAST_SQUARES = auto()
    LIKELIHOOD = auto()


@dataclass(frozen=True)
class KrigingSettings:
    """The choices of a fit. With `ordinary_trend`, the trend is ordinary least squares."""

    select: bool = True
    model: VariogramModel | None = None
    """None: the most likely of the three."""
    fixed: FixedParameters = field(default_factory=FixedParameters)
    fitting: Fitting = Fitting.AUTOMATIC
    ordinary_trend: bool = False
    neighbours: int = 32
    """0: all features, which is what PyKrige needs."""
    threshold: float | None = None
    equal_weights: bool = False
    seed: int = 0
    engine: KrigingEngine = KrigingEngine.BUILT_IN


@dataclass(frozen=True)
class Candidate:
    """One variogram model, fitted and cross-validated."""

    predictor: Predictor
    fitted_by: str
    likelihood_gain: float
    """Log likelihood above that of the regression alone."""
    leave_one_out: LeaveOneOut


@dataclass(frozen=True)
class KrigingFit:
    """The trend, the variograms that were tried, and the one that predicts."""

    observations: Observations
    settings: KrigingSettings
    sample: Sample
    dropped: list[Dropped]
    candidates: list[Candidate]
    chosen: Candidate
    trend_alone: LeaveOneOut
    has_field: bool
    threshold: float
    allowance: float
    """Added to each prediction's variance, for the variogram's own uncertainty."""
    predictor: "Predictor | PyKrigePredictor"
    """The chosen candidate's, or PyKrige in its place."""

    @property
    def variogram(self) -> Variogram:
        """The chosen variogram."""
        return self.chosen.predictor.variogram

    @property
    def coefficients(self) -> list[Coefficient]:
        """The trend under the chosen variogram, in the covariates' own units."""
        predictor = self.chosen.predictor
        return self.sample.coefficient_table(predictor.coefficients, predictor.covariance)

    @property
    def adjusted_r2(self) -> float:
        """Of the ordinary regression, as the paper reports it."""
        fit = least_squares(self.sample.matrix, self.sample.values)
        return 1 - fit.error_variance / float(self.sample.values.var(ddof=1))

    @property
    def rmse_gain(self) -> float:
        """1 - the leave-one-out RMSE of kriging / that of the regression alone."""
        return rmse_gain(self.chosen.leave_one_out, self.trend_alone)

    @property
    def signal(self) -> Signal:
        """How much spatial pattern the residuals have."""
        return Signal.of(self.has_field, self.rmse_gain)

    def predict(self, targets: Floats, matrix: Floats, progress: Progress = SILENT) -> Prediction:
        """The underlying value at `targets`, whose trend columns are `matrix`."""
        predictor, limits = self.predictor, self.observations.limits
        return predictor.predict(targets, matrix, self.threshold, limits, self.allowance, progress)

    def predictable(self) -> tuple[Ints, Floats]:
        """The rows with a place and the kept covariates in spatial order, and their columns."""
        points, matrix = self.observations.points, self.sample.design.matrix()
        known = ~np.isnan(np.hstack([points, matrix])).any(axis=1)
        rows = np.flatnonzero(known)[PointTree(points[known]).order]
        return rows, matrix[rows]

    def predict_features(self, progress: Progress = SILENT) -> Prediction:
        """At every row that can be predicted, whether or not it has a value."""
        points, (rows, matrix) = self.observations.points, self.predictable()
        return self.predict(points[rows], matrix, progress).scattered(rows, len(points))

    @property
    def leave_one_out_by_row(self) -> LeaveOneOut:
        """In the order of the observations, with NaN for those outside the fit."""
        return self.chosen.leave_one_out.scattered(self.sample.rows, len(self.observations.values))

    def residual_table(self) -> Floats:
        """The trend's residuals, weighted by 1 / their variance, with their sampling noise."""
        sample, variogram = self.sample, self.variogram
        return residual_table(
            sample.values - sample.matrix @ self.chosen.predictor.coefficients,
            weights=1 / (variogram.noise(sample.inverse_sizes) + variogram.partial_sill),
            known_noise=variogram.sampling * sample.inverse_sizes,
        )

    def empirical_variogram(
        self, progress: Progress = SILENT, cutoff: float = 0.0
    ) -> EmpiricalVariogram:
        """Of the residuals, comparable with the fitted curve; by default as far as it matters."""
        if not cutoff:
            diagonal = self.sample.diagonal
            cutoff = float(np.clip(2 * self.variogram.range, diagonal / 100, diagonal / 3))
        return empirical_variogram(self.sample.points, self.residual_table(), cutoff, progress)


def fit_regression_kriging(
    observations: Observations, settings: KrigingSettings, progress: Progress = SILENT
) -> KrigingFit:
    """Choose the covariates, fit each variogram model, and keep the most likely."""
    _check(observations, settings)
    sample, dropped, start = _choose_trend(observations, settings, progress.part(0, 0.3))
    likelihood = _likelihood(sample, settings, progress.held(0.3))
    without_field = likelihood.fit_without_field()

    most_likely: list[Evaluation] = []
    models = [settings.model] if settings.model else list(VariogramModel)
    for done, model in enumerate(models):
        progress(0.35 + 0.4 * done / len(models))
        most_likely.append(likelihood.fit(model, settings.fixed, start))
        start = most_likely[-1].variogram
    scores = np.array([fit.score - handicap(fit.variogram.model) for fit in most_likely])
    best = int(np.argmax(scores))
    has_field = most_likely[best].log_likelihood > without_field.log_likelihood + EVIDENCE_OF_FIELD
    fits = _prefer_least_squares(sample, likelihood, most_likely, has_field, settings, progress)

    validating = progress.held(0.8)
    neighbourhood = neighbourhood_of(sample, settings.neighbours, validating)

    def validate(fit: Evaluation, fitted_by: str) -> Candidate:
        predictor = Predictor(
            sample, fit.variogram, neighbourhood, settings.ordinary_trend, validating
        )
        gain = fit.log_likelihood - without_field.log_likelihood
        left_out = predictor.leave_one_out(observations.limits, validating)
        return Candidate(predictor, fitted_by, gain, left_out)

    trend_alone = validate(without_field, "likelihood").leave_one_out
    candidates = [validate(*fit) for fit in fits]
    threshold = sample.overall_mean if settings.threshold is None else settings.threshold
    allowance = 0.0
    if fits[best][0].uncertainty:
        residuals = sample.values - sample.matrix @ candidates[best].predictor.coefficients
        odds = np.exp(scores - scores[best])
        allowance = variogram_allowance(sample, residuals, fits[best][0], most_likely, odds)
    predictor: Predictor | PyKrigePredictor = candidates[best].predictor
    if settings.engine is KrigingEngine.PYKRIGE:
        predictor = _in_pykrige(candidates[best].predictor, settings, validating)
    return KrigingFit(
        observations,
        settings,
        sample,
        dropped,
        candidates,
        candidates[best],
        trend_alone,
        has_field,
        threshold,
        allowance,
        predictor,
    )


def _in_pykrige(
    built_in: Predictor, settings: KrigingSettings, progress: Progress
) -> "PyKrigePredictor":
    from .pykrige_engine import PyKrigePredictor  # The built-in engine works without PyKrige.

    predictor = PyKrigePredictor(built_in, settings.ordinary_trend)
    predictor.require_accuracy(progress)
    return predictor


def _check(observations: Observations, settings: KrigingSettings) -> None:
    if settings.engine is KrigingEngine.PYKRIGE:
        check_pykrige_size(observations.count)
        if settings.neighbours:
            raise InputError(
                "PyKrige's universal kriging always uses all features, and cannot keep to "
                f"{settings.neighbours} neighbours. Set the neighbours to 0, or use the built-in "
                "engine."
            )
    if not settings.equal_weights:
        observations.require_sizes_for_shares()
    weighted = observations.sample_sizes is not None
    if weighted and settings.equal_weights:
        raise InputError("SAMPLE_SIZE and EQUAL_WEIGHTS contradict each other. Set only one.")
    if weighted and settings.fitting is Fitting.LEAST_SQUARES:
        raise InputError(
            "The least-squares variogram fit cannot use sample sizes. Fit by likelihood, or "
            "replace SAMPLE_SIZE by EQUAL_WEIGHTS."
        )
    if settings.fixed.range == 0:
        raise InputError("The variogram's range must be above 0 m.")
    if settings.fixed.nugget == 0 and settings.fixed.partial_sill == 0 and not weighted:
        raise InputError("The nugget and the partial sill cannot both be 0.")


def _choose_trend(
    observations: Observations, settings: KrigingSettings, progress: Progress
) -> tuple[Sample, list[Dropped], Variogram | None]:
    """The sample with the covariates that stay, and the variogram used to test them, if any."""
    fewest = _FEWEST_TO_KRIGE if len(settings.fixed.given()) == 3 else _FEWEST_TO_FIT

    def draw(covariates: Sequence[Covariate]) -> Sample:
        return in_background(
            lambda: Sample.draw(observations, covariates, settings.seed, fewest),
            progress.held(),
        )

    def keeping(terms: list[Term]) -> Sample:
        # Drawn again, because rows that lacked only a dropped covariate can now take part.
        if len(terms) == len(sample.design.terms):
            return sample
        return draw([term.covariate for term in terms])

    sample = draw(observations.covariates)
    check_neighbours(settings.neighbours, len(sample.rows))
    max_vif = MAX_VIF if settings.select else EXACTLY_COLLINEAR
    kept, dropped = drop_collinear(sample.design, sample.matrix, max_vif)
    sample = keeping(kept)
    if least_squares(sample.matrix, sample.values).error_variance < 1e-12 * sample.values.var():
        raise InputError(
            f"The covariates give {observations.name} exactly, so nothing is left to krige. "
            "Remove the covariate that is the value itself, or was computed from it."
        )
    if not settings.select or not kept:
        return sample, dropped, None

    columns, variogram = np.column_stack([sample.values, sample.matrix]), None
    if not settings.ordinary_trend:
        model = settings.model or VariogramModel.SPHERICAL
        likelihood = _likelihood(sample, settings, progress.held(0.2))
        variogram = likelihood.fit(model, settings.fixed, None).variogram
        testing = progress.held(0.9)
        earlier = Conditioning.on_predecessors(sample, len(sample.rows), testing)
        columns = earlier.innovations(variogram, columns, testing).whitened()
    kept, insignificant = eliminate_backward(sample.design, columns[:, 1:], columns[:, 0])
    return keeping(kept), dropped + insignificant, variogram


def _likelihood(sample: Sample, settings: KrigingSettings, progress: Progress) -> Likelihood:
    if settings.ordinary_trend:
        residuals = least_squares(sample.matrix, sample.values).residuals
        return Likelihood(sample, residuals, sample.matrix[:, :1], progress)
    return Likelihood(sample, sample.values, sample.matrix, progress)


def _prefer_least_squares(
    sample: Sample,
    likelihood: Likelihood,
    most_likely: list[Evaluation],
    has_field: bool,
    settings: KrigingSettings,
    progress: Progress,
) -> list[tuple[Evaluation, str]]:
    """Each model's final fit, and the name of its method."""
    forced = settings.fitting is Fitting.LEAST_SQUARES
    if len(settings.fixed.given()) == 3 and not sample.weighted:
        return [(fit, "you") for fit in most_likely]
    if sample.weighted or settings.fitting is Fitting.LIKELIHOOD or not (has_field or forced):
        return [(fit, "likelihood") for fit in most_likely]

    residuals = least_squares(sample.matrix, sample.values).residuals
    empirical = empirical_variogram(
        sample.points, residual_table(residuals), sample.diagonal / 3, progress.part(0.75, 0.8)
    )
    fits = []
    for fit in most_likely:
        variogram = fit_least_squares(empirical, fit.variogram.model, settings.fixed)
        if variogram is None and forced:
            raise InputError(
                "The features lie at too few different distances for a least-squares variogram. "
                "Fit by likelihood instead."
            )
        classical = likelihood.evaluate(variogram) if variogram else None
        if classical and (forced or classical.score > fit.score - _EVIDENCE_AGAINST_FIT):
            fits.append((classical, "least squares"))
        else:
            fits.append((fit, "likelihood"))
    return fits
