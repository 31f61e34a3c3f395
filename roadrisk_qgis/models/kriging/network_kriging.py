"""Kriging along roads from start to end, beside straight-line kriging of the same sample."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ..arrays import Geometries, Ints, Labels
from ..errors import InputError
from ..latent.network_field import Mesh
from ..limits import MAX_NETWORK_FEATURES
from ..progress import SILENT, Progress, in_background
from ..regression import Coefficient
from ..roads.graph import build_graph
from .comparison import Contest
from .field_kriging import FieldEstimate, estimate_field, krige_field
from .observations import Observations
from .path_kriging import PathKriging, fit_paths
from .predictor import Prediction
from .prior import EVIDENCE_OF_FIELD
from .regression_kriging import KrigingFit, KrigingSettings, fit_regression_kriging
from .validation import Lead, LeaveOneOut, Signal, rmse_gain
from .variogram import Variogram


class Method(Enum):
    """Where the covariance along roads comes from: a valid field, or shortest paths."""

    NETWORK_FIELD = auto()
    SHORTEST_PATH = auto()


@dataclass(frozen=True)
class Roads:
    """Lines, how near an end must be to join another, and levels that keep bridges apart."""

    geometries: Geometries
    tolerance: float = 1.0
    levels: Labels | None = None

    def mesh(self, progress: Progress = SILENT, rows: Ints | slice = slice(None)) -> Mesh:
        """The network of these rows, with a vertex at each junction and each midpoint."""
        geometries = self.geometries[rows]
        levels = None if self.levels is None else self.levels[rows]
        graph = build_graph(geometries, self.tolerance, levels, progress)
        return in_background(lambda: Mesh.of(graph, len(geometries)), progress.held(1))


@dataclass(frozen=True)
class Connectivity:
    """How well the roads hang together. Kriging carries nothing across a gap."""

    components: int
    share_in_largest: float
    features_cut_off_from_data: int
    """Those in parts of the network where no feature has a value."""
    features_without_length: int


@dataclass(frozen=True)
class NetworkFit:
    """A model along the roads, its check, and its prediction for every feature."""

    straight: KrigingFit
    """Straight-line kriging, which also holds the sample and the regression alone."""
    details: FieldEstimate | PathKriging
    variogram: Variogram
    coefficients: list[Coefficient]
    leave_one_out: LeaveOneOut
    has_field: bool
    prediction: Prediction
    component: Ints
    """By feature, as is the prediction; 0 for one without length."""

    @property
    def method(self) -> Method:
        """The method that made this fit."""
        paths = isinstance(self.details, PathKriging)
        return Method.SHORTEST_PATH if paths else Method.NETWORK_FIELD

    @property
    def signal(self) -> Signal:
        """How much spatial pattern there is along the roads."""
        return Signal.of(self.has_field, rmse_gain(self.leave_one_out, self.straight.trend_alone))

    @property
    def leave_one_out_by_row(self) -> LeaveOneOut:
        """In the order of the observations, with NaN for those outside the fit."""
        return self.leave_one_out.scattered(self.straight.sample.rows, len(self.component))

    @cached_property
    def contest(self) -> Contest:
        """This model against its two rivals."""
        straight = self.straight
        return Contest.of(straight.trend_alone, straight.chosen.leave_one_out, self.leave_one_out)

    @cached_property
    def connectivity(self) -> Connectivity:
        """The network's parts, of which number 1 is the largest."""
        has_length = self.component > 0
        reached = np.isin(self.component, self.component[self.straight.sample.rows])
        return Connectivity(
            components=int(self.component.max()),
            share_in_largest=float(np.mean(self.component[has_length] == 1)),
            features_cut_off_from_data=int((~reached & has_length).sum()),
            features_without_length=int((~has_length).sum()),
        )


def fit_network_kriging(
    observations: Observations,
    roads: Roads,
    method: Method,
    settings: KrigingSettings,
    progress: Progress = SILENT,
) -> NetworkFit:
    """Choose the covariates by straight lines, then fit and krige along the roads."""
    if len(roads.geometries) > MAX_NETWORK_FEATURES:
        raise InputError(
            f"The layer has {len(roads.geometries):,} features, and the limit is "
            f"{MAX_NETWORK_FEATURES:,}. Run it region by region."
        )
    if settings.ordinary_trend and method is Method.NETWORK_FIELD:
        raise InputError(
            "The network field fits its trend by generalised least squares. For ordinary least "
            "squares, choose the shortest path as the method."
        )
    mesh = roads.mesh(progress.part(0, 0.15))
    straight = fit_regression_kriging(observations, settings, progress.part(0.15, 0.5))
    if method is Method.NETWORK_FIELD:
        return _with_field(straight, roads, mesh, progress.part(0.5, 1))
    return _with_paths(straight, mesh, progress.part(0.5, 1))


def _with_field(straight: KrigingFit, roads: Roads, mesh: Mesh, progress: Progress) -> NetworkFit:
    sample, observations = straight.sample, straight.observations
    estimate = estimate_field(
        sample,
        observations.points,
        mesh,
        lambda rows: roads.mesh(progress.held(), rows),
        progress.part(0, 0.5),
    )
    matrix, limits = sample.design.matrix(), observations.limits
    kriged = krige_field(sample, matrix, mesh, estimate.shape, limits, progress.part(0.5, 1))
    unknown = np.isnan(np.hstack([observations.points, matrix])).any(axis=1)
    trend = np.where(unknown, np.nan, matrix @ kriged.coefficients)
    variance = np.where(unknown, np.nan, kriged.variance + estimate.allowance)
    # One wild value can raise the likelihood of a field that predicts nothing.
    lead = Lead.of(kriged.leave_one_out, straight.trend_alone)
    return NetworkFit(
        straight,
        estimate,
        kriged.variogram,
        sample.coefficient_table(kriged.coefficients, kriged.covariance),
        kriged.leave_one_out,
        estimate.likelihood_gain > EVIDENCE_OF_FIELD and lead.log_score > 0,
        Prediction.of_normal(trend, trend + kriged.field, variance, straight.threshold, limits),
        mesh.component,
    )


def _with_paths(straight: KrigingFit, mesh: Mesh, progress: Progress) -> NetworkFit:
    paths = fit_paths(straight, mesh, progress.part(0, 0.75))
    predictor, left_out = paths.chosen.predictor, paths.chosen.leave_one_out
    rows, matrix = straight.predictable()
    limits, kriging = straight.observations.limits, progress.part(0.75, 1)
    found = predictor.predict(rows, matrix, straight.threshold, limits, straight.allowance, kriging)
    # This method has no likelihood, so the evidence is its summed leave-one-out score.
    lead = Lead.of(left_out, straight.trend_alone)
    return NetworkFit(
        straight,
        paths,
        predictor.variogram,
        straight.sample.coefficient_table(predictor.coefficients, predictor.covariance),
        left_out,
        lead.log_score * len(left_out.observed) > EVIDENCE_OF_FIELD,
        found.scattered(rows, len(mesh.vertex)),
        mesh.component,
    )
