"""Empirical Bayes that also learns from neighbouring roads.

    count ~ Poisson(m g),   g ~ Gamma(mean 1, variance k),
    log m = log predicted + X b + network field + route field

The network field is what a district's roads share, and the route field what one road carries
through its junctions. X corrects the function: its own terms again, bends in the effects of
traffic and length, and the site's junctions.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import sparse

from ..arrays import Floats, Geometries
from ..blas import one_blas_thread
from ..design import Covariate, Design
from ..latent.model import LatentModel, LatentPosterior, Prior
from ..latent.network_field import NetworkField
from ..latent.search import maximise
from ..progress import SILENT, Progress
from .estimates import SiteEstimate, empirical_bayes
from .functions import Functions, completed, explanatory
from .links import Links
from .negative_binomial import NegativeBinomial, fit_counts
from .sites import Rows

NETWORK_RANGE = 100.0
"""In links. Data hardly tell a long range from a large variance, so only the variance is fitted."""
SEARCH_SITES = 20_000
_OWN_TERM_PRECISION, _EXTRA_TERM_PRECISION = 0.01, 10.0
_KNOTS = (0.1, 0.3, 0.5, 0.7, 0.9)
# The share of k that is left, the two fields' variances, and the route field's range in links.
_START = np.log([0.3, 0.7, 0.1, 25])
_LOWER, _UPPER = np.log([0.005, 1e-3, 1e-3, 3]), np.log([3, 50, 10, 300])


@dataclass(frozen=True)
class NetworkSites:
    """What the network model knows of each site."""

    counts: Floats
    predicted: Floats
    dispersion: Floats
    log_traffic: Floats
    log_length: Floats
    matrix: Floats
    """The function's design matrix."""

    @classmethod
    def of(cls, rows: Rows, functions: Functions, lines: Geometries) -> "NetworkSites":
        """Counts and predictions summed over a site's rows, and everything else averaged."""
        groups = [] if rows.groups is None else [Covariate("group", rows.groups)]
        terms, marks = completed([*explanatory(rows), *groups], rows.usable[0])
        size, repeats = len(rows.site), np.bincount(rows.site)
        matrix = Design.learn([*terms, *marks], np.arange(size), size).matrix()
        log_traffic = np.zeros(size) if rows.traffic is None else terms[0].numbers()
        return cls(
            rows.total(rows.counts),
            rows.total(functions.predicted),
            rows.mean(functions.dispersion),
            np.bincount(rows.site, log_traffic) / repeats,
            np.log(shapely.length(lines) if rows.length is None else rows.mean(rows.length)),
            np.column_stack([np.bincount(rows.site, column) / repeats for column in matrix.T]),
        )


@dataclass(frozen=True)
class Fields:
    """The fitted hyperparameters of the two fields, and the evidence that there are any."""

    evidence: float
    """The gain in log marginal likelihood over the same model without them."""
    joined_share: float
    """Of the sites, those that touch another."""
    dispersion_share: float
    """How much of the function's k is left to each site alone."""
    network_variance: float
    route_variance: float
    route_range: float


class _Model:
    def __init__(self, links: Links, fixed: Floats, precision: Floats | float) -> None:
        self._network, self._routes = map(NetworkField, links.meshes())
        structure = sparse.block_diag([self._network.structure, self._routes.structure])
        self.latent = LatentModel(links.design(), structure, fixed, precision)
        self._last: LatentPosterior | None = None

    def fit(
        self, likelihood: NegativeBinomial, point: Floats, progress: Progress
    ) -> LatentPosterior:
        start = None if self._last is None else self._last.state
        self._last = None  # Its factor is the largest thing in memory.
        self._last = self.latent.fit(self._prior(point, progress), likelihood, start, progress)
        return self._last

    def fit_nearby(self, likelihood: NegativeBinomial, point: Floats) -> LatentPosterior:
        """Next to the last fit. It changes nothing, so threads can call it together."""
        start, similar = (self._last.state, self._last.covariance) if self._last else (None, None)
        return self.latent.fit(self._prior(point, SILENT), likelihood, start, SILENT, similar)

    def _prior(self, point: Floats, progress: Progress) -> Prior:
        _, network_variance, route_variance, route_range = np.exp(point).tolist()
        network = self._network.prior(network_variance, NETWORK_RANGE, progress)
        return Prior.joined([network, self._routes.prior(route_variance, route_range, progress)])


@one_blas_thread()
def fit_network(
    sites: NetworkSites, links: Links, progress: Progress = SILENT
) -> tuple[Fields, SiteEstimate]:
    """The hyperparameters that maximise the Laplace marginal likelihood, and each site's m g."""
    extra = np.column_stack([_bends(sites), links.terms(sites.log_traffic, sites.log_length)])
    fixed = np.column_stack([sites.matrix, extra - extra.mean(axis=0)])
    widths = sites.matrix.shape[1], extra.shape[1]
    precision = np.repeat([_OWN_TERM_PRECISION, _EXTRA_TERM_PRECISION], widths)
    offset, dispersion = np.log(sites.predicted), sites.dispersion.clip(0.02)

    def likelihood(point: Floats) -> NegativeBinomial:
        return NegativeBinomial(sites.counts, offset, dispersion * np.exp(point[0]))

    model = _Model(links, fixed, precision)
    first = model.fit(likelihood(_START), _START, progress.held())
    # The search holds b still, which makes each of its many fits several times cheaper.
    held = offset + fixed @ first.coefficients
    del first
    rows, sample = links.sample(SEARCH_SITES)
    lean = _Model(sample, np.ones((len(rows), 1)), _OWN_TERM_PRECISION)

    def part(point: Floats) -> NegativeBinomial:
        return NegativeBinomial(sites.counts[rows], held[rows], dispersion[rows] * np.exp(point[0]))

    best = maximise(
        lambda point: lean.fit(part(point), point, progress.held(0.1)).log_marginal,
        _START,
        _LOWER,
        _UPPER,
        "The network model",
        progress.part(0.1, 0.7),
        enough_gain=0.3,
        nearby=lambda point: lean.fit_nearby(part(point), point).log_marginal,
    ).point
    posterior = model.fit(likelihood(best), best, progress.held(0.7))
    without = fit_counts(
        sites.counts, fixed, offset, precision, None, progress.held(0.8), dispersion
    )
    fields = Fields(
        posterior.log_marginal - without.log_marginal, links.joined_share, *np.exp(best).tolist()
    )
    return fields, _estimate(posterior, likelihood(best), progress.part(0.85, 1))


def _bends(sites: NetworkSites) -> Floats:
    """Linear splines in log traffic and log length, and the product of the two."""
    traffic, length = (
        (v - v.mean()) / max(v.std(), 0.1) for v in (sites.log_traffic, sites.log_length)
    )
    hinges = [(v[:, None] - np.quantile(v, _KNOTS)).clip(0) for v in (traffic, length)]
    return np.column_stack([*hinges, traffic * length])


def _estimate(
    posterior: LatentPosterior, likelihood: NegativeBinomial, progress: Progress
) -> SiteEstimate:
    """The mean and variance of m g, by quadrature over each site's log m.

    What all other sites say of log m is taken as normal; the site's own count enters exactly.
    """
    covariance, mode, k = posterior.covariance, posterior.predictor, likelihood.dispersion
    variance = covariance.predictor_variances(progress)
    _, slope, curvature = likelihood(mode)
    # With small counts the mean lies below the mode, by a term in the third derivative.
    spread = k * np.exp(likelihood.offset + mode)
    pull = -curvature * (1 - spread) / (1 + spread) * variance / 2
    shift = covariance.model.predictor(covariance.times(covariance.model.transposed(pull)))
    others_precision = np.maximum(1 / variance - curvature, 1e-6)
    others_mean = mode + (shift / variance - slope - pull) / others_precision

    tilted = likelihood.counts.tilt(likelihood.offset + others_mean, 1 / others_precision)
    given = empirical_bayes(likelihood.counts.values, np.exp(tilted.nodes), k)
    mean = tilted.average(given.mean)
    scatter = tilted.average(given.mean**2 / given.shape + (given.mean - mean) ** 2)
    return SiteEstimate(mean, mean**2 / scatter)
