"""Regression kriging from start to end: choose covariates, fit the variogram, cross-validate.

value = trend(covariates) + field(place) + noise,    Var(noise) = nugget + sampling / n
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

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
from .likelihood import Evaluation, Likelihood
from .neighbourhoods import Conditioning, check_neighbours, neighbourhood_of
from .observations import Observations, Sample
from .predictor import Prediction, Predictor
from .validation import LeaveOneOut, rmse_gain
from .validation import Signal as Signal
from .variogram import (
    EmpiricalVariogram,
    FixedParameters,
    Variogram,
    VariogramModel,
    empirical_variogram,
    fit_least_squares,
)

_FEWEST_TO_FIT, _FEWEST_TO_KRIGE = 10, 2
# Half the 95% points of chi-squared with 2 and 3 degrees of freedom.
EVIDENCE_OF_FIELD, _EVIDENCE_AGAINST_FIT = 3.0, 3.9
_GAUSSIAN_HANDICAP = 2.0
"""Noisy data cannot tell a smooth field from a rough one, and the smooth one claims narrower
intervals. So the Gaussian model must win by this much log likelihood."""


class Fitting(Enum):
    AUTOMATIC = auto()
    """The paper's least-squares fit, unless the likelihood rejects it or there are sample sizes."""
    LEAST_SQUARES = auto()
    LIKELIHOOD = auto()


@dataclass(frozen=True)
class KrigingSettings:
    select: bool = True
    model: VariogramModel | None = None
    """None: the most likely of the three."""
    fixed: FixedParameters = field(default_factory=FixedParameters)
    fitting: Fitting = Fitting.AUTOMATIC
    ordinary_trend: bool = False
    neighbours: int = 32
    threshold: float | None = None
    equal_weights: bool = False
    seed: int = 0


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

    @property
    def variogram(self) -> Variogram:
        return self.chosen.predictor.variogram

    @property
    def coefficients(self) -> list[Coefficient]:
        predictor = self.chosen.predictor
        return self.sample.coefficient_table(predictor.coefficients, predictor.covariance)

    @property
    def adjusted_r2(self) -> float:
        """Of the ordinary regression, as the paper reports it."""
        fit = least_squares(self.sample.matrix, self.sample.values)
        return 1 - fit.error_variance / float(self.sample.values.var(ddof=1))

    @property
    def rmse_gain(self) -> float:
        return rmse_gain(self.chosen.leave_one_out, self.trend_alone)

    @property
    def signal(self) -> Signal:
        return Signal.of(self.has_field, self.rmse_gain)

    def predict(self, targets: Floats, matrix: Floats, progress: Progress = SILENT) -> Prediction:
        predictor, limits = self.chosen.predictor, self.observations.limits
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

    def empirical_variogram(
        self, progress: Progress = SILENT, cutoff: float = 0.0
    ) -> EmpiricalVariogram:
        """Of the residuals, comparable with the fitted curve; by default as far as it matters."""
        sample, variogram = self.sample, self.variogram
        return empirical_variogram(
            sample.points,
            sample.values - sample.matrix @ self.chosen.predictor.coefficients,
            cutoff
            or float(np.clip(2 * variogram.range, sample.diagonal / 100, sample.diagonal / 3)),
            progress,
            weights=1 / (variogram.noise(sample.inverse_sizes) + variogram.partial_sill),
            sampling_noise=variogram.sampling * sample.inverse_sizes,
        )


def fit_regression_kriging(
    observations: Observations, settings: KrigingSettings, progress: Progress = SILENT
) -> KrigingFit:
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
    handicaps = [_GAUSSIAN_HANDICAP * (model is VariogramModel.GAUSSIAN) for model in models]
    scores = np.array([fit.score for fit in most_likely]) - handicaps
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
    )


def _check(observations: Observations, settings: KrigingSettings) -> None:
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
        sample.points, residuals, sample.diagonal / 3, progress.part(0.75, 0.8)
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
