"""A model for each region beside the overall one, and the verdict on whether one will do."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..areas import area_of_points
from ..arrays import Bools, Floats, Geometries, Ints, Labels
from ..errors import InputError
from ..kriging.observations import Observations
from ..kriging.regression_kriging import (
    Fitting,
    KrigingFit,
    KrigingSettings,
    fit_regression_kriging,
)
from ..kriging.validation import LeaveOneOut, Measures
from ..places import as_points
from ..progress import SILENT, Progress
from ..regression import SIGNIFICANCE
from .homogeneity import Aspect, Homogeneity, compare_regions

FEWEST_FEATURES, MAX_REGIONS = 30, 300
_SMALL_REGION = 100
LEAST_GAIN = 0.005
"""Of log score per feature: as much as putting right standard errors that are off by 7%."""


class RegionVerdict(Enum):
    """Whether a difference is real (the test) and matters (the gain in log score)."""

    SAME = "overall model will do"
    SLIGHT = "differs, but overall model will do"
    DIFFERENT = "needs its own model"
    UNTESTED = "too few features"


@dataclass(frozen=True)
class Regions:
    """The regions' names, and the number of the region that each polygon and feature is in."""

    names: list[str]
    of_polygon: Ints
    """-1 for a polygon without an id."""
    of_feature: Ints
    """-1 for a feature in no region."""
    overlapping: int
    """How many features lie within several regions, or on a border between them."""

    @classmethod
    def locate(
        cls,
        polygons: Geometries,
        labels: Labels,
        points: Floats,
        progress: Progress = SILENT,
        named: bool = True,
    ) -> "Regions":
        """Polygons with one label are one region. Unless `named`, labels do not break ties."""
        names = sorted(set(labels) - {None}, key=_numbers_by_size)
        number = {name: index for index, name in enumerate(names)}
        of_polygon = np.array([number.get(label, -1) for label in labels], dtype=np.int64)
        shapes, places = polygons[of_polygon >= 0], as_points(points)
        region = of_polygon[of_polygon >= 0]

        def region_of_points(precedence: Labels | None) -> Ints:
            return np.append(region, -1)[area_of_points(shapes, places, progress, names=precedence)]

        # A feature is in several regions if it matters which of them comes first.
        by_name = labels[of_polygon >= 0]
        rank = np.unique(by_name.astype(str), return_inverse=True)[1]
        backwards = np.array([f"{len(names) - place:09}" for place in rank], dtype=object)
        first, last = region_of_points(by_name), region_of_points(backwards)
        of_feature = first if named else region_of_points(None)
        return cls(names, of_polygon, of_feature, int((first != last).sum()))


def _numbers_by_size(name: str) -> tuple[int, str]:
    """Words in alphabetical order, and then 9 before 10."""
    return len(name) if name.isdigit() else 0, name


@dataclass(frozen=True)
class RegionResult:
    """One region: its test against the rest, and its own model beside the overall one."""

    name: str
    features: int
    verdict: RegionVerdict = RegionVerdict.UNTESTED
    p_value: float = np.nan
    differs_in: tuple[Aspect, ...] = ()
    fit: KrigingFit | None = None
    problem: str = ""
    """Why the region has no model of its own."""
    own: Measures | None = None
    overall: Measures | None = None
    gain: float = np.nan
    """Of log score from the region's own model, less what fitting its variogram gains by chance."""
    hotspots_own: float = np.nan
    hotspots_overall: float = np.nan


@dataclass(frozen=True)
class Stationarity:
    """The overall model, each region's result, and the test of all regions together."""

    overall: KrigingFit
    regions: Regions
    results: list[RegionResult]
    test: Homogeneity

    @property
    def verdict(self) -> RegionVerdict:
        """Different if the test rejects, and one region or all together gain enough."""
        if self.test.p_value > SIGNIFICANCE:
            return RegionVerdict.SAME
        if any(result.verdict is RegionVerdict.DIFFERENT for result in self.results):
            return RegionVerdict.DIFFERENT
        return RegionVerdict.DIFFERENT if self.gain > LEAST_GAIN else RegionVerdict.SLIGHT

    @property
    def gain(self) -> float:
        """Per feature, if every region that has its own model used it."""
        fitted = [result for result in self.results if result.fit]
        total = sum(result.gain * result.features for result in fitted)
        return total / sum(result.features for result in fitted) if fitted else np.nan

    @property
    def tested(self) -> list[RegionResult]:
        """The regions with enough features to be in the test."""
        return [result for result in self.results if result.verdict is not RegionVerdict.UNTESTED]

    @property
    def differs_in(self) -> list[Aspect]:
        """The aspects in which the regions differ by more than chance."""
        return [aspect for aspect, p in self.test.by_aspect.items() if p <= SIGNIFICANCE]

    @property
    def has_little_power(self) -> bool:
        """Whether the median region is so small that only a large difference would show."""
        return bool(np.median([result.features for result in self.tested]) < _SMALL_REGION)

    @property
    def outside(self) -> int:
        """How many features of the overall fit are in no region."""
        return int((self.regions.of_feature[self.overall.sample.rows] < 0).sum())


def check_stationarity(
    observations: Observations,
    regions: Regions,
    settings: KrigingSettings,
    progress: Progress = SILENT,
) -> Stationarity:
    """Fit all features and each region by likelihood, and test whether the regions differ."""
    _testable(regions, np.flatnonzero(~np.isnan(observations.values)))
    settings = replace(settings, fitting=Fitting.LIKELIHOOD)
    overall = fit_regression_kriging(observations, settings, progress.part(0, 0.25))
    test, tested = regional_test(overall, regions, progress.part(0.25, 0.45))
    hot = overall.predict_features(progress.part(0.45, 0.5)).is_hotspot
    left_out = overall.leave_one_out_by_row
    # One family of variogram, so that the regions' nuggets, sills and ranges can be compared.
    settings = replace(
        settings,
        model=overall.variogram.model,
        threshold=overall.threshold,
        equal_weights=observations.sample_sizes is None,
    )
    used = np.isin(np.arange(len(hot)), overall.sample.rows)
    results, count = [], len(regions.names)
    for index, name in enumerate(regions.names):
        step = progress.part(0.5 + 0.5 * index / count, 0.5 + 0.5 * (index + 1) / count)
        rows = np.flatnonzero(regions.of_feature == index)
        theirs = left_out.of_rows(rows)
        result = RegionResult(name, int(used[rows].sum()), hotspots_overall=float(hot[rows].sum()))
        if np.isfinite(theirs.predicted).any():
            result = replace(result, overall=theirs.measures())
        if tested[index]:
            result = _with_own_model(result, _subset(observations, rows), theirs, settings, step)
            result = _judged(result, test, int(tested[:index].sum()))
        else:
            result = replace(result, problem=f"It has fewer than {FEWEST_FEATURES} features.")
        results.append(result)
    return Stationarity(overall, regions, results, test)


def regional_test(
    overall: KrigingFit, regions: Regions, progress: Progress = SILENT
) -> tuple[Homogeneity, Bools]:
    """The test, and which regions are large enough to be in it."""
    sample = overall.sample
    tested = _testable(regions, sample.rows)
    number = np.append(np.where(tested, np.cumsum(tested) - 1, -1), -1)
    region = number[regions.of_feature[sample.rows]]
    near_zero = sample.values.mean() < 3 * sample.values.std()
    bounded = overall.observations.limits[0] == 0 and (sample.weighted or near_zero)
    seed = overall.settings.seed
    return compare_regions(sample, overall.variogram, region, bounded, seed, progress), tested


def _testable(regions: Regions, rows: Ints) -> Bools:
    sizes = np.bincount(regions.of_feature[rows] + 1, minlength=len(regions.names) + 1)[1:]
    tested: Bools = sizes >= FEWEST_FEATURES
    if tested.sum() < 2:
        raise InputError(
            f"The comparison needs at least 2 regions with {FEWEST_FEATURES} or more usable "
            f"features each, and {tested.sum()} of {len(sizes):,} have that many. Use larger "
            "regions, or join small ones by giving them one name."
        )
    if tested.sum() > MAX_REGIONS:
        raise InputError(
            f"There are {tested.sum():,} regions to compare, and the limit is {MAX_REGIONS}. Join "
            "them into larger ones by giving them one name."
        )
    return tested


def _subset(observations: Observations, rows: Ints) -> Observations:
    sizes = observations.sample_sizes
    return replace(
        observations,
        points=observations.points[rows],
        values=observations.values[rows],
        sample_sizes=None if sizes is None else sizes[rows],
        covariates=tuple(replace(c, values=c.values[rows]) for c in observations.covariates),
    )


def _with_own_model(
    result: RegionResult,
    observations: Observations,
    theirs: LeaveOneOut,
    settings: KrigingSettings,
    progress: Progress,
) -> RegionResult:
    try:
        fit = fit_regression_kriging(observations, settings, progress.part(0, 0.9))
    except InputError as error:
        return replace(result, problem=str(error))
    ours = fit.leave_one_out_by_row
    both = np.isfinite(ours.predicted) & np.isfinite(theirs.predicted)
    own, overall = ours.of_rows(both).measures(), theirs.of_rows(both).measures()
    # Leave-one-out refits the trend but not the variogram: Akaike's penalty stands in for that.
    parameters = 4 if fit.sample.weighted else 3
    gain = own.log_score - overall.log_score - parameters / int(both.sum())
    hot = float(fit.predict_features(progress.part(0.9, 1)).hotspots)
    return replace(result, fit=fit, own=own, overall=overall, gain=gain, hotspots_own=hot)


def _judged(result: RegionResult, test: Homogeneity, index: int) -> RegionResult:
    # A region stands out only if the regions differ at all.
    p_values = {a: max(float(p[index]), test.p_value) for a, p in test.by_region.items()}
    aspects = tuple(aspect for aspect, p in p_values.items() if p <= SIGNIFICANCE)
    verdict = RegionVerdict.SAME
    if aspects:
        verdict = RegionVerdict.SLIGHT if result.gain <= LEAST_GAIN else RegionVerdict.DIFFERENT
    return replace(result, verdict=verdict, p_value=min(p_values.values()), differs_in=aspects)
