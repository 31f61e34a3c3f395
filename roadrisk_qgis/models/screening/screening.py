"""Network screening: each site's expected and excess crashes, and its rank."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints, best_of_each, scatter
from ..progress import SILENT, Progress, in_background
from ..roads.graph import build_graph
from ..wording import VERY_LIKELY
from .estimates import widened
from .functions import Functions, FunctionSettings, fit_functions, reference_groups
from .sites import Rows

if TYPE_CHECKING:
    from .network_model import Fields

RISK_CLASSES = ("Very low", "Low", "As predicted", "High", "Very high")
LIKELY, TOP_SHARE = 0.8, 0.05
FEWEST_NETWORK_SITES = 30
LEAST_EVIDENCE = 4.0
"""With less, the fields may be chance, and the answer is that of empirical Bayes."""
_ONE_SIDED_95 = 1.645


@dataclass(frozen=True)
class ScreeningSettings:
    """The function, whether to try the network model, and the metres within which lines join."""

    function: FunctionSettings
    network: bool = True
    tolerance: float = 1.0
    min_length: float = 100.0
    """A shorter segment is ranked as if it had these metres."""


@dataclass(frozen=True)
class ClassTotal:
    """What the sites of one risk class add up to."""

    sites: int
    crashes: float
    excess: float
    yearly_excess: float
    """For the whole period, if the years are unknown."""


@dataclass(frozen=True)
class Screening:
    """Arrays have a value for each site. `by_row` and `shared_out` turn them into rows."""

    rows: Rows
    settings: ScreeningSettings
    functions: Functions
    network: "Fields | None"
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
        """Whether the fields gain more than `LEAST_EVIDENCE` in log marginal likelihood."""
        return self.network is not None and self.network.evidence > LEAST_EVIDENCE

    @property
    def per(self) -> str:
        """The unit of `extent`."""
        if self.rows.length is None:
            return "year" if self.rows.stated_years else "site"
        return "km and year" if self.rows.stated_years else "km"

    @property
    def excess(self) -> Floats:
        """expected - predicted, in crashes over the whole period."""
        return self.expected - self.predicted

    @property
    def score(self) -> Floats:
        """excess / extent, by which the sites are ranked."""
        return self.excess / self.extent

    @property
    def risk_class(self) -> Ints:
        """From 1 to 5. The highest needs an excess that is both very likely and large."""
        top = (self.p_excess >= VERY_LIKELY) & (self.rank <= np.ceil(TOP_SHARE * len(self.rank)))
        by_probability = np.digitize(self.p_excess, [1 - VERY_LIKELY, 1 - LIKELY, LIKELY]) + 1
        return np.where(top, len(RISK_CLASSES), by_probability)

    @property
    def class_totals(self) -> list[ClassTotal]:
        """The sums over the sites of each risk class, from 1 to 5."""
        classes, excess = self.risk_class, self.excess
        yearly = excess / self.rows.total(np.full(len(self.rows), self.rows.years))
        members = (classes == level for level in range(1, len(RISK_CLASSES) + 1))
        return [
            ClassTotal(
                int(own.sum()), *(float(v[own].sum()) for v in (self.counts, excess, yearly))
            )
            for own in members
        ]

    @property
    def sites_without_traffic(self) -> int:
        """How many sites lack a traffic count in any of their rows."""
        return int(np.isnan(self.rows.mean(self.rows.counted_traffic)).sum())

    @property
    def above_critical_rate(self) -> int:
        """How many sites have a crash rate that chance would seldom give."""
        return int((self.rate > self.critical_rate).sum())

    @property
    def dispersion(self) -> float:
        """The function's k; with several groups, its mean over the rows."""
        return float(self.functions.dispersion[self.rows.usable[0]].mean())

    def by_row(self, values: Floats | Ints) -> Floats:
        """Each site's value on all of its rows, and NaN on the rows that were left out."""
        return scatter(values[self.rows.site].astype(float), self.rows.usable[0], len(self.rows))

    def shared_out(self, crashes: Floats) -> Floats:
        """A site's crashes divided among its rows, as the function divides them."""
        return self.by_row(crashes / self.predicted) * self.functions.predicted


def screen(rows: Rows, settings: ScreeningSettings, progress: Progress = SILENT) -> Screening:
    """Fit the functions, shrink each site's count towards them, and rank by the excess."""
    functions = fit_functions(rows, settings.function, progress.part(0, 0.1))
    counts, predicted = rows.total(rows.counts), rows.total(functions.predicted)
    spreads = functions.dispersion, functions.log_variance, functions.dispersion_variance
    estimate = plain = widened(counts, predicted, *map(rows.mean, spreads))

    network, lines = None, _site_lines(rows)
    if settings.network and (shapely.length(lines) > 1e-3).sum() >= FEWEST_NETWORK_SITES:
        # Imported here because plain empirical Bayes needs neither numba nor qdldl.
        from .links import Links
        from .network_model import NetworkSites, fit_network

        graph = build_graph(lines, settings.tolerance, None, progress.part(0.1, 0.2))
        links = in_background(lambda: Links.of(graph, len(lines)), progress.held(0.2))
        sites = NetworkSites.of(rows, functions, lines)
        network, estimate = fit_network(sites, links, progress.part(0.25, 0.9))
        estimate = estimate if network.evidence > LEAST_EVIDENCE else plain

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


def _rates(rows: Rows) -> tuple[Floats, Floats]:
    """Crashes per million vehicle-km or entering vehicles M, and R + z sqrt(R / M) + 1 / (2 M).

    R is the rate of the site's reference group.
    """
    km = 1.0 if rows.length is None else rows.length / 1000
    exposure = rows.counted_traffic * km * 365 * (rows.stated_years or np.nan) / 1e6
    known, usual = rows.usable[0] & (exposure > 0), np.full(len(rows), np.nan)
    for members in list(reference_groups(rows).values()) or [known]:
        if (members := members & known).any():
            usual[members] = rows.counts[members].sum() / exposure[members].sum()
    million, mean = rows.total(exposure), rows.mean(usual)
    critical = mean + _ONE_SIDED_95 * np.sqrt(mean / million) + 1 / (2 * million)
    return rows.total(rows.counts) / million, critical
