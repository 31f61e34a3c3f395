"""How well the function fits, and how well each method predicts later years."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats
from ..errors import InputError
from .screening import TOP_SHARE, Screening

COUNTS, FUNCTION = "Raw counts", "Function alone"
EMPIRICAL_BAYES, NETWORK = "Empirical Bayes", "Network model"


@dataclass(frozen=True)
class Cure:
    """Cumulative residuals at each distinct value of a variable, and their 95% limit."""

    values: Floats
    cumulative: Floats
    limit: Floats
    share_outside: float

    @classmethod
    def of(cls, values: Floats, residuals: Floats) -> "Cure":
        """The limit is 1.96 s sqrt(1 - s^2 / S^2), s^2 being the running sum of squares."""
        distinct, step, sites = np.unique(values, return_inverse=True, return_counts=True)
        cumulative, squares = (np.cumsum(np.bincount(step, r)) for r in (residuals, residuals**2))
        limit = 1.96 * np.sqrt(squares * (1 - squares / max(squares[-1], 1e-300)))
        outside = (np.abs(cumulative) > limit)[:-1]  # The limit ends at zero.
        return cls(
            distinct,
            cumulative.astype(np.float64),
            limit,
            float(sites[:-1] @ outside / sites.sum()),
        )


@dataclass(frozen=True)
class HoldoutScore:
    """How close one method's predictions came to the later counts."""

    deviance: float
    """Mean Poisson deviance; infinite if a site that was predicted no crashes had some."""
    rmse: float
    top_share: float
    """Of the later crashes, those on the 5% of the length, or of the spots, predicted worst."""


@dataclass(frozen=True)
class Holdout:
    """Each method's score on the sites that have a later count."""

    sites: int
    crashes: int
    scores: dict[str, HoldoutScore]
    network_gain: float | None
    """How much lower the network model's deviance is than that of empirical Bayes, as a share."""
    network_gain_error: float | None

    @property
    def network_gain_margin(self) -> float:
        """Half the width of the gain's 95% interval."""
        return 1.96 * (self.network_gain_error or 0)


@dataclass(frozen=True)
class TrafficBands:
    """Sites in bands of similar traffic, with their crashes per unit of the rank's extent."""

    traffic: Floats
    """The median of each band."""
    predicted: Floats
    counted: Floats


@dataclass(frozen=True)
class ScreeningChecks:
    """The evidence on whether a screening can be trusted."""

    curves: dict[str, Cure]
    """By variable: traffic, predicted and length, as far as each takes over two values."""
    bands: TrafficBands | None
    holdout: Holdout | None


def check_screening(result: Screening, later_by_row: Floats | None = None) -> ScreeningChecks:
    """The function's residuals, and with the counts of later years, each method's predictions."""
    curves = _cure_curves(result)
    bands = _traffic_bands(result) if "traffic" in curves else None
    holdout = None if later_by_row is None else check_holdout(result, later_by_row)
    return ScreeningChecks(curves, bands, holdout)


def _traffic_bands(result: Screening) -> TrafficBands:
    traffic = result.rows.mean(result.rows.counted_traffic)
    order = np.argsort(traffic, kind="stable")[: np.isfinite(traffic).sum()]
    bands = np.array_split(order, int(np.clip(len(order) // 30, 2, 15)))

    def pooled(crashes: Floats) -> Floats:
        return np.array([crashes[band].sum() / result.extent[band].sum() for band in bands])

    middles = np.array([np.median(traffic[band]) for band in bands])
    return TrafficBands(middles, pooled(result.predicted), pooled(result.counts))


def _cure_curves(result: Screening) -> dict[str, Cure]:
    rows, curves = result.rows, {}
    variables = {"traffic": rows.mean(rows.counted_traffic), "predicted": result.predicted}
    if rows.length is not None:
        variables["length"] = rows.mean(rows.length)
    for name, values in variables.items():
        known = values > 0
        values = values[known].astype(np.float32).astype(np.float64)
        if len(np.unique(values)) > 2:
            curves[name] = Cure.of(values, (result.counts - result.predicted)[known])
    return curves


def check_holdout(result: Screening, later_by_row: Floats) -> Holdout:
    """Score each method on later counts, by the Poisson deviance 2 (y ln(y / m) - y + m).

    The predictions m are scaled to the later total, so a trend in crashes counts against none.
    """
    later = result.rows.total(later_by_row)
    known = ~np.isnan(later)
    later, extent = later[known], result.extent[known]
    if not later.sum() or not result.counts[known].sum():
        raise InputError("HOLDOUT has no crashes at the screened sites, so it can check nothing.")
    if (later == result.counts[known]).all():
        raise InputError("HOLDOUT is the same as COUNT. It must hold the crashes of other years.")
    methods = {
        COUNTS: result.counts,
        FUNCTION: result.predicted,
        EMPIRICAL_BAYES: result.empirical_bayes,
    }
    if result.network:
        methods[NETWORK] = result.expected
    scores, deviances = {}, {}
    for name, values in methods.items():
        means = values[known] * later.sum() / values[known].sum()
        deviances[name] = 2 * special.kl_div(later, means)
        step = np.unique(-means / extent, return_inverse=True)[1]
        covered, caught = (
            np.append(0, np.cumsum(np.bincount(step, v / v.sum()))) for v in (extent, later)
        )
        rmse, top = np.sqrt(np.mean((later - means) ** 2)), np.interp(TOP_SHARE, covered, caught)
        scores[name] = HoldoutScore(float(deviances[name].mean()), float(rmse), float(top))
    gain = error = None
    if result.network:
        gains = (deviances[EMPIRICAL_BAYES] - deviances[NETWORK]) / scores[EMPIRICAL_BAYES].deviance
        gain, error = float(gains.mean()), float(gains.std() / np.sqrt(len(gains)))
    return Holdout(len(later), int(later.sum()), scores, gain, error)
