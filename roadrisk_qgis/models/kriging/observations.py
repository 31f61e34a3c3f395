"""What the kriging tools fit: values at places, with sample sizes and covariates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..design import Covariate, Design, describe_left_out, usable_rows
from ..errors import InputError
from ..neighbours import PointTree
from ..regression import Coefficient, coefficient_table, least_squares, quadratic_form

_SHARE_AT_LIMITS = 0.1
"""With this part of the values exactly 0 or 1, they are shares of small counts."""


@dataclass(frozen=True)
class Observations:
    """A row per feature. NaN marks what is missing."""

    name: str
    points: Floats
    values: Floats
    sample_sizes: Floats | None = None
    covariates: tuple[Covariate, ...] = ()

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Shares stay within 0 to 1, percentages within 0 to 100, and rates are not negative."""
        known = self.values[~np.isnan(self.values)]
        if known.min() < 0:
            return -np.inf, np.inf
        if known.max() <= 1:
            return 0.0, 1.0
        percentages = known.max() == 100 and (known == 100).sum() >= max(2, 0.005 * len(known))
        return 0.0, 100.0 if percentages else np.inf

    @property
    def count(self) -> int:
        """How many features have a value: the most that can enter a fit."""
        return int(np.isfinite(self.values).sum())

    def with_rasters(self, rasters: Mapping[str, Callable[[Floats], Floats]]) -> "Observations":
        """Add each raster as a covariate, unless a field of its name already is one."""
        fields = {covariate.name: covariate for covariate in self.covariates}
        added = []
        for name, sample in rasters.items():
            if name in fields and fields[name].categorical:
                raise InputError(
                    f"The raster '{name}' is named like a field of classes. Rename it."
                )
            if name not in fields:
                added.append(Covariate(name, sample(self.points)))
                if np.isnan(added[-1].values).all():
                    raise InputError(
                        f"The raster '{name}' has no value at any feature. Check its CRS."
                    )
        return replace(self, covariates=(*self.covariates, *added))

    def require_sizes_for_shares(self) -> None:
        """Refuse shares of small counts that come without their sample sizes."""
        known = self.values[~np.isnan(self.values)]
        if self.sample_sizes is not None or not len(known) or np.ptp(known) == 0:
            return
        at_limits = np.isin(known, self.limits).mean()
        if np.isfinite(self.limits[1]) and at_limits >= _SHARE_AT_LIMITS:
            raise InputError(
                f"{self.name} looks like a share of small counts: {at_limits:.0%} of its values "
                f"are exactly 0 or {self.limits[1]:g}. One crash in one is far less sure than 40 "
                "in 40, so set the sample size (SAMPLE_SIZE) to the field that counts the crashes. "
                "To weigh all features alike anyway, set EQUAL_WEIGHTS."
            )


@dataclass(frozen=True)
class Sample:
    """The rows that enter a fit, shuffled in a way that ignores the layer's order and CRS."""

    rows: Ints
    points: Floats
    values: Floats
    inverse_sizes: Floats
    """1 / sample size; all zero without sample sizes."""
    design: Design
    matrix: Floats
    left_out: dict[str, int]

    @classmethod
    def draw(
        cls, observations: Observations, covariates: Sequence[Covariate], seed: int, fewest: int
    ) -> "Sample":
        """Take the complete rows; there must be `fewest` beside one for each trend column."""
        sizes, total = observations.sample_sizes, len(observations.values)
        gaps: dict[str, Bools] = {
            "no geometry": np.asarray(np.isnan(observations.points).any(axis=1)),
            f"no value for {observations.name}": np.isnan(observations.values),
        }
        if sizes is not None:
            gaps["a sample size that is zero or missing"] = ~(sizes > 0)
        usable, left_out = usable_rows([gaps, *(c.gaps() for c in covariates)], total)
        rows = np.flatnonzero(usable)
        _require_enough(len(rows), fewest + 1, left_out)
        design = Design.learn(covariates, rows, total)
        _require_enough(len(rows), fewest + len(design.column_labels), left_out)

        points, values = observations.points[rows], observations.values[rows]
        if np.ptp(values) <= 1e-12 * np.abs(values).max():
            raise InputError(
                f"{observations.name} is constant: it is {values[0]:g} for every feature that can "
                "be used, so there is no variation to map."
            )
        if not np.ptp(points, axis=0).any():
            raise InputError("All features lie at the same place, so there is nothing to map.")
        inverse_sizes = np.zeros(len(rows)) if sizes is None else 1 / sizes[rows]
        from_centre = np.hypot(*(points - points.mean(axis=0)).T).round(4)
        order = np.lexsort((*points.T, inverse_sizes, values, from_centre))
        order = order[np.random.default_rng(seed).permutation(len(rows))]
        rows = rows[order]
        matrix = design.matrix()[rows]
        return cls(
            rows, points[order], values[order], inverse_sizes[order], design, matrix, left_out
        )

    @cached_property
    def tree(self) -> PointTree:
        """For finding the rows that are nearest to a place."""
        return PointTree(self.points)

    @cached_property
    def diagonal(self) -> float:
        """The length of the bounding box's diagonal."""
        return float(np.hypot(*np.ptp(self.points, axis=0)))

    @cached_property
    def spacings(self) -> Floats:
        """The distance from each distinct place to the next."""
        ordered = self.points[np.lexsort(self.points.T[::-1])]
        repeats = np.append(False, (ordered[1:] == ordered[:-1]).all(axis=1))
        places = ordered[~repeats]
        tree = PointTree(places)
        targets = places[tree.order]
        offsets = places[tree.nearest(targets, 2)] - targets[:, None]
        return np.asarray(np.linalg.norm(offsets, axis=2).max(axis=1))

    @cached_property
    def spacing(self) -> float:
        """The median distance from a place to the next."""
        return float(np.median(self.spacings))

    @cached_property
    def typical_inverse_size(self) -> float:
        """The mean of 1 / sample size, which gives the mean noise variance."""
        return float(self.inverse_sizes.mean())

    @cached_property
    def alone_in_class(self) -> Bools:
        """The rows of which the others say nothing, because each has a coefficient to itself."""
        inverse = least_squares(self.matrix, self.values).unscaled_covariance
        return quadratic_form(self.matrix, inverse) > 1 - 1e-6

    def coefficient_table(self, coefficients: Floats, covariance: Floats) -> list[Coefficient]:
        """The trend in the covariates' units, tested on rows - columns degrees of freedom."""
        rows, columns = self.matrix.shape
        return coefficient_table(self.design, coefficients, covariance, rows - columns)

    @property
    def weighted(self) -> bool:
        """Whether there are sample sizes."""
        return bool(self.inverse_sizes.any())

    @property
    def overall_mean(self) -> float:
        """With sample sizes, the pooled share: all subset crashes over all crashes."""
        weights = 1 / self.inverse_sizes if self.weighted else None
        return float(np.average(self.values, weights=weights))


def _require_enough(count: int, needed: int, left_out: dict[str, int]) -> None:
    if count < needed:
        why = f" Left out: {describe_left_out(left_out)}." if left_out else ""
        raise InputError(
            f"Too few features: {count} can be used, and this model needs at least {needed}.{why}"
        )
