"""Severity shares: the chosen model's fit, its effects, and its comparison with the others."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, round_number
from ..blas import one_blas_thread
from ..errors import InputError
from ..progress import SILENT, Progress
from . import blocks
from .built_in import Approximation, approximate, find_dispersion
from .engines import fit_built_in, fit_with_stan
from .multinomial import log_arrangements
from .parameters import ShareParameter, coefficient_parameters, variance_parameters
from .posterior import SharePosterior
from .structure import ShareModel
from .summaries import ShareEstimate, Shares, summarise, with_severe
from .victims import Prepared, Victims, prepare

if TYPE_CHECKING:
    from ..bayes.stan import Sampling


@dataclass(frozen=True)
class ShareSettings:
    """The model, its engine, and whether to fit the other models for comparison."""

    model: ShareModel = ShareModel.COUNTS
    sampling: "Sampling | None" = None
    """None for the built-in engine."""
    seed: int = 0
    dispersion: float | None = None
    """Of the count model; None to estimate it."""
    compare: bool = True


@dataclass(frozen=True)
class ShareEffect:
    """A change in a covariate, and the change in each share at the overall shares."""

    change: str
    points: ShareEstimate
    """In percentage points: the classes, then the severe share."""

    def is_clear(self, which: int = -1) -> bool:
        """Whether the 95% interval leaves out zero: for one class, or for the severe share."""
        return bool(self.points.low[which] > 0 or self.points.high[which] < 0)


@dataclass(frozen=True)
class Compared:
    """One model's predictive scores."""

    model: ShareModel
    left_out_counts: Floats
    elpd_loo: float
    """Of the model's own response: counts, or log-ratios."""
    dic_by_ratio: Floats | None


@dataclass(frozen=True)
class Standing:
    """How far a model's log score is behind the best model's, with the standard error of that."""

    model: ShareModel
    log_score: float
    """Leave-one-out, on the counts. NaN if the table holds shares."""
    behind: float
    behind_se: float

    @property
    def clearly_behind(self) -> bool:
        """Whether it is behind by over 4, and by over two standard errors."""
        return self.behind > 4 and self.behind > 2 * self.behind_se


@dataclass(frozen=True)
class SharesFit:
    """The chosen model's posterior, the shares and effects that follow, and its rivals' scores."""

    prepared: Prepared
    settings: ShareSettings
    posterior: SharePosterior
    shares: Shares
    coefficients: ShareEstimate
    """Ratios by columns, per unit of each covariate."""
    effects: list[ShareEffect]
    compared: list[Compared]
    """The chosen model first. The others always come from the built-in engine."""

    @property
    def named_coefficients(self) -> list[ShareParameter]:
        """Each log-ratio's intercept and slopes."""
        return coefficient_parameters(self.prepared, self.coefficients)

    @property
    def variation(self) -> list[ShareParameter]:
        """How much rows, areas and periods differ beyond their covariates."""
        return variance_parameters(self.prepared.victims, self.posterior)

    @property
    def standings(self) -> list[Standing]:
        """The compared models, by the sum over the rows of ln p(counts | all other rows)."""
        if not self.prepared.are_counts:
            return [Standing(one.model, np.nan, np.nan, np.nan) for one in self.compared]
        best = max((one.left_out_counts for one in self.compared), key=np.sum)
        standings = []
        for one in self.compared:
            own, behind = float(one.left_out_counts.sum()), best - one.left_out_counts
            error = float(behind.std() * np.sqrt(len(behind)))
            standings.append(Standing(one.model, own, float(behind.sum()), error))
        return standings

    @property
    def dic(self) -> float:
        """2 mean(D) - D(mean), for the deviance D of the model's own response."""
        if (by_ratio := self.compared[0].dic_by_ratio) is not None:
            return float(by_ratio.sum())
        mean, at_mean = self.shares.deviance
        constant = log_arrangements(self.posterior.layout.counts).sum()
        return float(2 * mean - at_mean - 2 * constant)

    @property
    def prior_pull(self) -> float:
        """How far the log-ratio models' priors move a coefficient, in its standard deviations."""
        if self.settings.model is ShareModel.COUNTS:
            return 0.0
        rows, change = self.posterior.layout.rows, self.prepared.design.to_user_units()
        free = change @ np.linalg.lstsq(rows.matrix, rows.log_ratios().T, rcond=None)[0]
        return float(np.abs((free.T - self.coefficients.mean) / self.coefficients.sd).max())


@one_blas_thread()
def fit_shares(victims: Victims, settings: ShareSettings, progress: Progress = SILENT) -> SharesFit:
    """Fit the chosen model, summarise its draws, and score the other models on the same rows."""
    prepared, sampling = prepare(victims, settings.model), settings.sampling

    def approximation(model: ShareModel, progress: Progress) -> Approximation:
        if model is not ShareModel.COUNTS:
            return approximate(prepared.layout(model), progress)
        if settings.dispersion is None:
            return find_dispersion(prepared.layout(model), progress)
        return approximate(prepared.layout(model, settings.dispersion), progress)

    found = approximation(settings.model, progress.part(0, 0.02 if sampling else 0.3))
    if sampling:
        posterior = fit_with_stan(found, sampling, progress.part(0.02, 0.95))
    else:
        posterior = fit_built_in(found, settings.seed, progress.part(0.3, 0.6))
    progress = progress.part(0.95 if sampling else 0.6, 1)
    shares = summarise(prepared, posterior, settings.seed, progress.part(0, 0.6))

    compared = [_compared(posterior)]
    others = [model for model in ShareModel if settings.compare and model is not settings.model]
    for done, model in enumerate(others):
        if model is not ShareModel.COUNTS or prepared.are_counts:
            with suppress(InputError):  # A rival that fails is missing from the comparison.
                step = progress.part(0.6 + 0.2 * done, 0.8 + 0.2 * done)
                rival = approximation(model, step.part(0, 0.5))
                compared.append(_compared(fit_built_in(rival, settings.seed, step.part(0.5, 1))))
    coefficients = ShareEstimate.of(prepared.design.to_user_units() @ posterior.coefficients)
    effects = _effects(prepared, posterior)
    return SharesFit(prepared, settings, posterior, shares, coefficients, effects, compared)


def _compared(posterior: SharePosterior) -> Compared:
    model, of_counts = posterior.layout.structure.model, posterior.left_out_counts
    if posterior.left_out_ratios is None:
        return Compared(model, of_counts, float(of_counts.sum()), None)
    return Compared(model, of_counts, float(posterior.left_out_ratios.sum()), _dic(posterior))


def _dic(posterior: SharePosterior) -> Floats:
    """For each log-ratio, and given the shared effects, as BUGS has it: 2 mean(D) - D(mean).

    Given the rest, a row's shared effect is normal with the mean c'r and the variance v, for its
    residuals r. So the deviance needs only the residuals' cross products.
    """
    rows, beta = posterior.layout.rows, posterior.coefficients.transpose(2, 1, 0)
    x, y, ratios = rows.matrix, rows.log_ratios().T, beta.shape[2]
    variances = np.exp(2 * posterior.hyper.T)
    precisions, shared = 1 / variances[:, :ratios], variances[:, ratios:].sum(axis=1, keepdims=True)
    v = shared / (1 + shared * precisions.sum(axis=1, keepdims=True))
    to_errors = np.eye(ratios) - (v * precisions)[:, :, None]
    centre = beta.mean(axis=0)
    residuals, moved = y - x @ centre, beta - centre
    mixed = (residuals.T @ x) @ moved
    products = residuals.T @ residuals - mixed - mixed.transpose(0, 2, 1)
    products += moved.transpose(0, 2, 1) @ (x.T @ x @ moved)
    squares = (to_errors * (products @ to_errors)).sum(axis=1) + len(y) * v
    mean_errors = residuals @ to_errors.mean(axis=0) - x @ (moved @ to_errors).mean(axis=0)

    def deviance(precision: Floats, squares: Floats) -> Floats:
        return len(y) * np.log(2 * np.pi / precision) + precision * squares

    at_mean = deviance(precisions.mean(axis=0), (mean_errors**2).sum(axis=0))
    return np.asarray(2 * deviance(precisions, squares).mean(axis=0) - at_mean)


def _effects(prepared: Prepared, posterior: SharePosterior) -> list[ShareEffect]:
    rows, beta = posterior.layout.rows, posterior.coefficients
    logs, totals = np.log(rows.counts.sum(axis=1)), rows.counts.sum(axis=0)
    overall, average = (logs[1:] - logs[0])[:, None], totals @ rows.matrix / totals.sum()

    def effect(change: str, before: Floats, step: Floats) -> ShareEffect:
        moved = blocks.to_shares(before + step) - blocks.to_shares(before)
        return ShareEffect(change, ShareEstimate.of(100 * with_severe(prepared, moved)))

    effects = []
    for term in prepared.design.terms:
        columns, name = prepared.design.positions([term]), term.covariate.name
        if term.levels:
            before = overall - average[columns] @ beta[:, columns]
            labels = zip(term.column_labels, columns, strict=True)
            effects += [effect(label, before, beta[:, column]) for label, column in labels]
            continue
        step, change = round_number(term.scale), f"{name} up by {round_number(term.scale):,.10g}"
        if term.covariate.log:
            step, change = np.log(2), f"{name} doubled"
        elif len(values := np.unique(term.covariate.numbers()[prepared.places])) == 2:
            step, change = np.ptp(values), f"{name} from {values[0]:,.10g} to {values[1]:,.10g}"
        shift = beta[:, columns[0]] * step / term.scale
        effects.append(effect(change, overall - shift / 2, shift))
    return effects
