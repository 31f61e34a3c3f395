"""The model that both engines fit.

    count ~ Poisson(mu G),    log mu = log exposure + X beta + area effect + time effect

G is 1, or for the negative binomial a gamma variable with mean 1 and SD `extra_sd`. mu G is the
row's own expected count. The area effect is BYM2 (Riebler and others, 2016),

    sigma (sqrt(rho) u + sqrt(1 - rho) v),

with u a scaled ICAR field that adds up to zero in each component and v independent; an island has
sigma v. The time effect is stationary with SD `time_sd`, and correlation `persistence` ** steps.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from ..arrays import Bools, Floats, Ints
from .adjacency import AreaGraph

Hyperparameters = Mapping[str, Any]
"""By name: a number each, or a column of draws each."""

HALF_NORMAL_SCALES = {"extra_sd": 1.0, "sigma": 1.0, "time_sd": 0.5}
"""The priors of the SDs. Those of `rho` and `persistence` are uniform."""
_LARGE_COMPONENT = 20


@dataclass(frozen=True)
class Timeline:
    """The distinct periods in order, and how far apart they are."""

    period: Ints
    """Of each row."""
    gaps: Floats
    """Between consecutive periods, in usual steps."""

    @classmethod
    def of(cls, time: Floats) -> "Timeline | None":
        """Gaps are in units of the median gap. None if there is only one period."""
        distinct, period = np.unique(time, return_inverse=True)
        gaps = np.diff(distinct)
        return cls(period, gaps / np.median(gaps)) if len(gaps) else None

    @property
    def count(self) -> int:
        """The number of periods."""
        return len(self.gaps) + 1

    def steps(self, hyper: Hyperparameters) -> tuple[Floats, Floats]:
        """effect[t] = kept[t] effect[t - 1] + noise: `kept`, and the noise's precision."""
        kept = hyper["persistence"] ** np.append(np.inf, self.gaps)
        return kept, 1 / (hyper["time_sd"] ** 2 * (1 - kept**2))


@dataclass(frozen=True)
class RateModel:
    """The counts, the linear predictor's parts and the priors of one kind of model."""

    counts: Floats
    """NaN for the rows to predict, which come last."""
    log_exposure: Floats
    matrix: Floats
    prior_mean: Floats
    prior_sd: Floats
    negative_binomial: bool = False
    areas: AreaGraph | None = None
    times: Timeline | None = None
    max_log_count: float = np.inf
    """The clamp on log mu. Only for models without area and time effects."""

    @property
    def name(self) -> str:
        """Its family and effects, such as 'Poisson + BYM2 + time'."""
        parts = ["Negative binomial" if self.negative_binomial else "Poisson"]
        if self.areas:
            parts.append("BYM2" if self.areas.linked else "area effects")
        if self.times:
            parts.append("time")
        return " + ".join(parts)

    @property
    def counts_above_clamp(self) -> int:
        """How many counts are larger than any mean that the clamp allows."""
        return int((np.log(self.counts[self.counted] + 1e-9) > self.max_log_count).sum())

    @cached_property
    def counted(self) -> slice:
        """The rows that have a count."""
        return slice(0, int(np.isfinite(self.counts).sum()))

    @property
    def hyperparameters(self) -> list[str]:
        """The names of those that this model has, in the order of `from_normal`."""
        present = {
            "extra_sd": self.negative_binomial,
            "sigma": self.areas,
            "rho": self.areas and self.areas.linked,
            "time_sd": self.times,
            "persistence": self.times,
        }
        return [name for name, used in present.items() if used]

    def from_normal(self, scores: Floats) -> dict[str, Floats]:
        """The hyperparameters from a scale, the last axis, on which their prior is N(0, I)."""
        values = {}
        for name, score in zip(self.hyperparameters, scores.T, strict=True):
            above = special.ndtr(-np.clip(score, -4.0, 5.0 if name in HALF_NORMAL_SCALES else 4.0))
            scale = HALF_NORMAL_SCALES.get(name)
            values[name] = -scale * special.ndtri(above / 2) if scale else 1 - above
        return values

    @staticmethod
    def shape(hyper: Hyperparameters) -> Any:
        """Of the gamma variable G; None for Poisson counts."""
        return hyper["extra_sd"] ** -2.0 if "extra_sd" in hyper else None

    @cached_property
    def alone_in_area(self) -> Bools:
        """Whether each counted row is its area's only one."""
        return self._alone(self.areas.area if self.areas else None)

    @cached_property
    def alone_in_period(self) -> Bools:
        """Whether each counted row is its period's only one."""
        return self._alone(self.times.period if self.times else None)

    @cached_property
    def smooth_freedom(self) -> Floats:
        """The variance of each area's u given the others'.

        The constraint would fix it, unless the intercept can take up the shift. So it is zero
        except in a large component that is nearly the whole map.
        """
        if self.areas is None:
            return np.empty(0)
        least = max(_LARGE_COMPONENT, 0.95 * self.areas.count)
        large = self.areas.component_sizes[self.areas.component] >= least
        freedom = np.where(large, 1 / (self.areas.scaling * self.areas.degrees), 0.0)
        return np.append(freedom, np.ones(self.areas.count - self.areas.linked))

    def own_variance(self, hyper: Hyperparameters, rows: slice | Ints) -> Floats:
        """The prior variance of the effects that no other counted row has, given all others.

        Scores integrate these effects out. A row's own effect fits it too well to be reweighted.
        """
        variance = np.full(len(self.alone_in_area[rows]), 1e-7)
        if self.areas and self.alone_in_area.any():
            area, rho = self.areas.area[self.counted][rows], hyper.get("rho", 0.0)
            share = 1 - rho + rho * self.smooth_freedom[area]
            variance = variance + np.where(self.alone_in_area[rows], hyper["sigma"] ** 2 * share, 0)
        if self.times and self.alone_in_period.any():
            kept, precision = self.times.steps(hyper)
            precision = precision + np.roll(kept**2 * precision, -1, axis=-1)
            period = self.times.period[self.counted][rows]
            variance = variance + np.where(
                self.alone_in_period[rows], 1 / precision[..., period], 0
            )
        return variance

    def _alone(self, group: Ints | None) -> Bools:
        if group is None:
            return np.zeros(self.counted.stop, dtype=bool)
        return np.bincount(group[self.counted])[group[self.counted]] == 1
