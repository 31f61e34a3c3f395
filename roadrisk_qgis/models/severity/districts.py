"""The explanation by district: quality, each factor value's effect, and local departures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..areas import area_of_points
from ..arrays import Bools, Floats, Geometries, Ints, Labels
from ..errors import InputError
from ..limits import MAX_DISTRICT_VALUES, MAX_DISTRICTS
from ..places import as_points
from ..progress import SILENT, Progress, in_background, in_chunks
from .analysis import Analysis
from .departures import (
    Departure,
    DistrictVerdict,
    Groups,
    Tally,
    discoveries,
    expectation,
    verdicts,
)
from .factors import natural_order
from .quality import Z_95, Quality, ratio

LEAST_FOR_QUALITY, LEAST_FOR_MEAN = 30, 10
_CLEAR, _PLAINLY = (DistrictVerdict.WORSE, DistrictVerdict.MILDER), 3.5


@dataclass(frozen=True)
class Districts:
    """The named areas by which results are summed up, and the crashes in each."""

    names: Sequence[str]
    of_feature: Ints
    """Polygons with one name are one district."""
    of_crash: Ints
    """-1 outside all of them."""

    @classmethod
    def locate(
        cls, names: Labels, polygons: Geometries, places: Floats, progress: Progress = SILENT
    ) -> "Districts":
        """Each crash's district, by the rule of `area_of_points`."""
        distinct = sorted(set(names), key=natural_order)
        if len(distinct) > MAX_DISTRICTS:
            raise InputError(
                f"There are {len(distinct):,} districts, and the limit is {MAX_DISTRICTS:,}."
            )
        index = {name: at for at, name in enumerate(distinct)}
        of_feature = np.array([index[name] for name in names])
        points = in_background(lambda: as_points(places), progress.held())
        polygon = area_of_points(polygons, points, progress, names=names)
        return cls(distinct, of_feature, np.where(polygon < 0, -1, of_feature[polygon]))


@dataclass(frozen=True)
class FactorValue:
    """One category of a factor, or one range of its numbers, hours or months."""

    factor: int
    label: str
    words: str
    """With the factor's title."""


@dataclass(frozen=True)
class Comparison:
    """Observed against expected severity: a row per district, and a column per factor value."""

    tally: Tally
    departure: Departure
    verdict: Ints
    value_tally: Tally
    local: Departure
    """How much more the value raises severity here than in the other districts."""
    local_verdict: Ints


@dataclass(frozen=True)
class DistrictResults(Comparison):
    """The comparison, with each district's model quality and mean SHAP effects."""

    districts: Districts
    crashes: Ints
    quality: Sequence[Quality | None]
    factor_values: Sequence[FactorValue]
    value_crashes: Ints
    mean_effect: Floats
    """On the log-odds of a severe outcome, among the crashes that have the value."""

    @cached_property
    def local_z(self) -> Floats:
        """By district and factor value: the local log odds ratio over its standard error."""
        return self.local.z

    def findings(self, district: int) -> list[int]:
        """The factor values that act differently here, the clearest first."""
        found = np.isin(self.local_verdict[district], _CLEAR)
        columns = np.flatnonzero(found)
        # Values that pick out the very same crashes are named once.
        z, first = np.unique(self.local_z[district, columns].round(6), return_index=True)
        return list(columns[first[np.argsort(-np.abs(z), kind="stable")]].tolist())

    @cached_property
    def by_clearness(self) -> list[int]:
        """The districts by falling |z| of their departure, and last those with too few crashes."""
        return list(np.argsort(-np.abs(self.departure.z), kind="stable").tolist())

    @cached_property
    def local_findings(self) -> list[tuple[int, int]]:
        """All districts' `findings` as district and factor value, the clearest first."""
        found = [(d, column) for d in range(len(self.crashes)) for column in self.findings(d)]
        return sorted(found, key=lambda cell: -abs(self.local_z[cell]))


def summarise_districts(
    analysis: Analysis, districts: Districts, progress: Progress = SILENT
) -> DistrictResults:
    """Each district's severe crashes against the model's expectation, overall and by factor value.

    The expectation is fitted to all districts, and then again without those that plainly stand out.
    """
    model, count = analysis.model, len(districts.names)
    if count * sum(len(f.group_labels) for f in model.factors) > MAX_DISTRICT_VALUES:
        raise InputError(
            f"Districts times factor values exceed the limit of {MAX_DISTRICT_VALUES:,}. Use "
            "larger districts, or group the categories."
        )
    rows = np.flatnonzero(analysis.explanation.scored & (districts.of_crash >= 0))
    if not len(rows):
        raise InputError("No scored crash lies in any of the DISTRICTS. Check both layers' CRS.")
    district, judged, on = districts.of_crash[rows], analysis.judged[rows], model.classes.severe
    values, groups, sizes, sums = [], [], [], []
    for index, factor in enumerate(model.factors):
        progress(0.2 * index / len(model.factors))
        present, group = _renumbered(factor.groups(analysis.values[rows, index]))
        shape, cell = (count, len(present)), district * len(present) + group
        labels = [factor.group_labels[at] for at in present]
        values += [FactorValue(index, label, f"{factor.title} = {label}") for label in labels]
        groups.append((group[judged].astype(np.uint8), len(present)))
        sizes.append(np.bincount(cell, None, count * len(present)).reshape(shape))
        effects = analysis.severity_effects[rows, index]
        sums.append(np.bincount(cell, effects, count * len(present)).reshape(shape))
    size, rows, district = np.hstack(sizes), rows[judged], district[judged]

    severe = np.array(on, dtype=float)[analysis.observed[rows]]
    p = analysis.explanation.probabilities[rows] @ np.array(on, dtype=float)
    compare = partial(_compare, p, severe, district, groups, progress=progress.part(0.2, 0.7))
    comparison = compare(np.ones(count, dtype=bool))
    if not (ordinary := _ordinary(comparison)).all():
        comparison = compare(ordinary)
    return DistrictResults(
        **vars(comparison),
        districts=districts,
        crashes=np.bincount(districts.of_crash[districts.of_crash >= 0], minlength=count),
        quality=_quality(analysis, rows, district, count, progress.part(0.7, 1)),
        factor_values=values,
        value_crashes=size,
        mean_effect=ratio(np.hstack(sums), np.where(size >= LEAST_FOR_MEAN, size, 0)),
    )


def _compare(
    p: Floats,
    severe: Floats,
    district: Ints,
    groups: Sequence[tuple[Groups, int]],
    reference: Bools,
    progress: Progress,
) -> Comparison:
    """`groups` has each factor's group of each crash, and its number of groups."""
    count = len(reference)
    p = expectation(p, severe, [group for group, _ in groups], reference[district], progress)
    tally, tallies, contrasts = Tally.of(district, (count,), severe, p), [], []
    for group, width in groups:
        progress.check_cancel()
        tallies.append(Tally.of(district * width + group, (count, width), severe, p))
        # Against the district's other crashes, so that a district that is worse throughout
        # does not seem to be so for every factor.
        contrasts.append(tallies[-1].departure() - tallies[-1].rest().departure())
    value_tally = Tally(*map(np.hstack, zip(*(vars(t).values() for t in tallies), strict=True)))
    contrast = Departure(*map(np.hstack, zip(*(vars(c).values() for c in contrasts), strict=True)))
    departure, local = tally.departure(), contrast.against_other_rows()
    # Bicycle crashes that are worse make the rest look mild beside them, though those are as usual.
    itself = value_tally.departure().against_other_rows().z * np.sign(local.log_odds) > Z_95
    verdict = verdicts(departure.z, discoveries(departure.z))
    local_verdict = verdicts(local.z, discoveries(local.z) & itself)
    return Comparison(tally, departure, verdict, value_tally, local, local_verdict)


def _ordinary(comparison: Comparison) -> Bools:
    """All districts but those that plainly stand out, up to a third of the crashes."""
    local = np.where(np.isin(comparison.local_verdict, _CLEAR), comparison.local.z, 0.0)
    oddness = np.nan_to_num(np.abs([comparison.departure.z, *local.T])).max(axis=0)
    order, sizes = np.argsort(-oddness, kind="stable"), comparison.tally.crashes
    ordinary = oddness < _PLAINLY
    ordinary[order[np.cumsum(sizes[order]) > sizes.sum() / 3]] = True
    return np.asarray(ordinary)


def _renumbered(groups: Ints) -> tuple[Ints, Ints]:
    occurs = np.bincount(groups) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[groups]


def _quality(
    analysis: Analysis, rows: Ints, district: Ints, count: int, progress: Progress
) -> list[Quality | None]:
    ends = np.cumsum(np.bincount(district, minlength=count))[:-1]
    members = np.split(rows[np.argsort(district, kind="stable")], ends)

    def measure(chunk: slice) -> list[Quality | None]:
        return [
            analysis.quality_of(own) if len(own) >= LEAST_FOR_QUALITY else None
            for own in members[chunk]
        ]

    return [quality for part in in_chunks(measure, count, 500, progress) for quality in part]
