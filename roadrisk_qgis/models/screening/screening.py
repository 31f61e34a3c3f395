"""Network screening: each site's expected and excess crashes, and its rank."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints, best_of_each, scatter
from ..design import Covariate, Design
from ..progress import SILENT, Progress
from ..roads.graph import build_graph
from .estimates import Estimate, empirical_bayes
from .functions import (
    Functions,
    FunctionSettings,
    completed,
    explanatory,
    fit_functions,
    reference_groups,
)
from .sites import Rows

if TYPE_CHECKING:
    from .network_model import Fields

RISK_CLASSES = ("Very low", "Low", "As predicted", "High", "Very high")
VERY_LIKELY, LIKELY, TOP_SHARE = 0.95, 0.8, 0.05
FEWEST_NETWORK_SITES = 30
LEAST_EVIDENCE = 4.0
"""With less, the fields may be chance, and the answer is that of empirical Bayes."""
_ONE_SIDED_95 = 1.645


@dataclass(frozen=True)
class ScreeningSettings:
    function: FunctionSettings
    network: bool = True
    tolerance: float = 1.0
    min_length: float = 100.0
    """A shorter segment is ranked as if it had these metres."""


@dataclass(frozen=True)
class Network:
    fields: "Fields"
    joined_share: float
    """Of the sites, those that touch another."""

    @property
    def found(self) -> bool:
        return self.fields.evidence > LEAST_EVIDENCE


@dataclass(frozen=True)
class Screening:
    """Arrays have a value for each site. `by_row` and `shared_out` turn them into rows."""

    rows: Rows
    settings: ScreeningSettings
    functions: Functions
    network: Network | None
    counts: Floats
    predicted: Floats
    empirical_bayes: Floats
    expected: Floats
    low: Floats
    high: Floats
    p_excess: Floats
    extent: Floats
    """What the rank divides by: km times years, or years."""
    rank: Ints
    rate: Floats
    critical_rate: Floats

    @property
    def uses_network(self) -> bool:
        return self.network is not None and self.network.found

    @property
    def per(self) -> str:
        """The unit of `extent`."""
        return "year" if self.rows.length is None else "km and year"

    @property
    def excess(self) -> Floats:
        return self.expected - self.predicted

    @property
    def score(self) -> Floats:
        return self.excess / self.extent

    @property
    def risk_class(self) -> Ints:
        """From 1 to 5. The highest needs an excess that is both very likely and large."""
        top = (self.p_excess >= VERY_LIKELY) & (self.rank <= np.ceil(TOP_SHARE * len(self.rank)))
        return np.digitize(self.p_excess, [1 - VERY_LIKELY, 1 - LIKELY, LIKELY]) + 1 + top

    @property
    def dispersion(self) -> float:
        """The function's k; with several groups, its mean over the rows."""
        return float(self.functions.dispersion[self.rows.usable[0]].mean())

    def by_row(self, values: Floats | Ints) -> Floats:
        return scatter(values[self.rows.site].astype(float), self.rows.usable[0], len(self.rows))

    def shared_out(self, crashes: Floats) -> Floats:
        """A site's crashes divided among its rows, as the function divides them."""
        return self.by_row(crashes / self.predicted) * self.functions.predicted


def screen(rows: Rows, settings: ScreeningSettings, progress: Progress = SILENT) -> Screening:
    functions = fit_functions(rows, settings.function, progress.part(0, 0.1))
    counts, predicted = rows.total(rows.counts), rows.total(functions.predicted)
    dispersion = rows.mean(functions.dispersion)
    estimate = plain = empirical_bayes(counts, predicted, dispersion)

    network, lines = None, _site_lines(rows)
    if settings.network and (shapely.length(lines) > 1e-3).sum() >= FEWEST_NETWORK_SITES:
        network, estimate = _with_network(
            rows, functions, lines, settings.tolerance, progress.part(0.1, 0.9)
        )
        estimate = estimate if network.found else plain

    km = np.ones(len(rows)) if rows.length is None else rows.length.clip(settings.min_length) / 1000
    extent = rows.total(km * rows.years)
    # Equal sites share a rank, so that the order of the rows does not matter.
    behind = -((estimate.mean - predicted) / extent).astype(np.float32)
    rank = np.searchsorted(np.sort(behind), behind) + 1
    limits = []
    for level in (0.025, 0.975):
        progress(0.9)
        limits.append(estimate.quantile(level))
    return Screening(
        rows,
        settings,
        functions,
        network,
        counts,
        predicted,
        plain.mean,
        estimate.mean,
        limits[0],
        limits[1],
        estimate.probability_above(predicted),
        extent,
        rank,
        *_rates(rows),
    )


def first_rows(rows: Rows) -> Ints:
    """The row that stands for each site: its longest."""
    used = np.flatnonzero(rows.usable[0])
    length = np.zeros(len(used)) if rows.lines is None else shapely.length(rows.lines[used])
    return used[best_of_each(rows.site, -length)]


def _site_lines(rows: Rows) -> Geometries:
    return np.empty(0, dtype=object) if rows.lines is None else rows.lines[first_rows(rows)]


def _with_network(
    rows: Rows, functions: Functions, lines: Geometries, tolerance: float, progress: Progress
) -> tuple[Network, Estimate]:
    # Imported here because plain empirical Bayes needs neither numba nor qdldl.
    from .links import Links
    from .network_model import Sites, fit_network

    graph = build_graph(lines, tolerance, None, progress.part(0, 0.1))
    progress(0.1)
    links = Links.of(graph, len(lines))
    progress(0.15)
    groups = [] if rows.groups is None else [Covariate("group", rows.groups)]
    used = rows.usable[0]
    terms, marks = completed([*explanatory(rows), *groups], used)
    matrix = Design.learn([*terms, *marks], np.arange(used.sum()), int(used.sum())).matrix()
    by_site = (
        np.column_stack([np.bincount(rows.site, c) for c in matrix.T])
        / np.bincount(rows.site)[:, None]
    )
    traffic = np.zeros(len(rows))
    if rows.traffic is not None:
        traffic[used] = terms[0].numbers()
    sites = Sites(
        rows.total(rows.counts),
        rows.total(functions.predicted),
        rows.mean(functions.dispersion),
        rows.mean(traffic),
        np.log(shapely.length(lines) if rows.length is None else rows.mean(rows.length)),
        by_site,
    )
    fields, estimate = fit_network(sites, links, progress.part(0.2, 1))
    touching = (graph.degree[links.nodes] > 1).any(axis=0)
    return Network(fields, len(np.unique(links.site[touching])) / len(lines)), estimate


def _rates(rows: Rows) -> tuple[Floats, Floats]:
    """Crashes per million vehicle-km or entering vehicles M, and R + z sqrt(R / M) + 1 / (2 M).

    R is the rate of the site's reference group.
    """
    km = 1.0 if rows.length is None else rows.length / 1000
    exposure = rows.counted_traffic * km * 365 * rows.years / 1e6
    known, usual = rows.usable[0] & (exposure > 0), np.full(len(rows), np.nan)
    for members in list(reference_groups(rows).values()) or [known]:
        if (members := members & known).any():
            usual[members] = rows.counts[members].sum() / exposure[members].sum()
    million, mean = rows.total(exposure), rows.mean(usual)
    critical = mean + _ONE_SIDED_95 * np.sqrt(mean / million) + 1 / (2 * million)
    return rows.total(rows.counts) / million, critical
