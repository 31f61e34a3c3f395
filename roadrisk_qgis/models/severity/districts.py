"""The explanation by district: quality, each factor value's effect, and local departures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..arrays import Floats, Geometries, Ints, Labels, best_of_each
from ..errors import InputError
from ..progress import SILENT, Progress, in_background, in_chunks
from .analysis import Analysis
from .departures import Departure, Tally, Verdict, discoveries, levelled, verdicts
from .factors import natural_order
from .quality import Z_95, Quality, ratio

LEAST_FOR_QUALITY, LEAST_FOR_MEAN = 30, 10
MAX_DISTRICTS, MAX_DISTRICT_VALUES = 50_000, 10_000_000


@dataclass(frozen=True)
class Districts:
    names: Sequence[str]
    of_feature: Ints
    """Polygons with one name are one district."""
    of_crash: Ints
    """-1 outside all of them."""

    @classmethod
    def locate(
        cls, names: Labels, polygons: Geometries, places: Floats, progress: Progress = SILENT
    ) -> "Districts":
        """A crash on a border, or where districts overlap, goes to the first by name."""
        distinct = sorted(set(names), key=natural_order)
        if len(distinct) > MAX_DISTRICTS:
            raise InputError(
                f"There are {len(distinct):,} districts, and the limit is {MAX_DISTRICTS:,}."
            )
        index = {name: at for at, name in enumerate(distinct)}
        of_feature = np.array([index[name] for name in names])
        rows = np.flatnonzero(np.isfinite(places).all(axis=1))

        def inside() -> Ints:
            # Polygons are prepared as the query's input, which threads must not share.
            tree = shapely.STRtree(shapely.points(places[rows]))
            return np.asarray(tree.query(polygons, "intersects"))

        polygon, crash = in_background(inside, progress)
        first = best_of_each(crash, of_feature[polygon])
        of_crash = np.full(len(places), -1)
        of_crash[rows[crash[first]]] = of_feature[polygon[first]]
        return cls(distinct, of_feature, of_crash)


@dataclass(frozen=True)
class FactorValue:
    factor: int
    label: str
    words: str
    """With the factor's title."""


@dataclass(frozen=True)
class DistrictResults:
    """A row per district, and where there are columns, one per factor value."""

    districts: Districts
    crashes: Ints
    quality: Sequence[Quality | None]
    tally: Tally
    departure: Departure
    verdict: Ints
    factor_values: Sequence[FactorValue]
    value_crashes: Ints
    mean_effect: Floats
    """On the log-odds of a severe outcome, among the crashes that have the value."""
    value_tally: Tally
    local: Departure
    """How much more the value raises severity here than in the other districts."""
    local_verdict: Ints

    @cached_property
    def local_z(self) -> Floats:
        return self.local.z

    def findings(self, district: int) -> list[int]:
        """The factor values that act differently here, the clearest first."""
        found = np.isin(self.local_verdict[district], [Verdict.WORSE, Verdict.MILDER])
        columns = np.flatnonzero(found)
        # Values that pick out the very same crashes are named once.
        z, first = np.unique(self.local_z[district, columns].round(6), return_index=True)
        return list(columns[first[np.argsort(-np.abs(z), kind="stable")]].tolist())


def summarise_districts(
    analysis: Analysis, districts: Districts, progress: Progress = SILENT
) -> DistrictResults:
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
    severe = np.array(on, dtype=float)[analysis.observed[rows[judged]]]
    p = analysis.explanation.probabilities[rows[judged]] @ np.array(on, dtype=float)
    p = in_background(lambda: levelled(p, severe), progress.part(0, 0)) if len(p) else p
    tally = Tally.of(district[judged], (count,), severe, p)
    departure = tally.departure()

    values, sizes, sums, tallies, contrasts = [], [], [], [], []
    for index, factor in enumerate(model.factors):
        progress(0.7 * index / len(model.factors))
        present, group = _renumbered(factor.groups(analysis.values[rows, index]))
        shape, cell = (count, len(present)), district * len(present) + group
        labels = [factor.group_labels[at] for at in present]
        values += [FactorValue(index, label, f"{factor.title} = {label}") for label in labels]
        sizes.append(np.bincount(cell, None, count * len(present)).reshape(shape))
        effects = analysis.severity_effects[rows, index]
        sums.append(np.bincount(cell, effects, count * len(present)).reshape(shape))
        tallies.append(Tally.of(cell[judged], shape, severe, p))
        # Against the district's other crashes, so that a district that is worse throughout
        # does not seem to be so for every factor.
        contrasts.append(tallies[-1].departure() - tallies[-1].rest().departure())
    size = np.hstack(sizes)
    value_tally = Tally(*map(np.hstack, zip(*(vars(t).values() for t in tallies), strict=True)))
    contrast = Departure(*map(np.hstack, zip(*(vars(c).values() for c in contrasts), strict=True)))
    local = contrast.against_other_rows()
    # Bicycle crashes that are worse make the rest look mild beside them, though those are as usual.
    itself = value_tally.departure().against_other_rows().z * np.sign(local.log_odds) > Z_95
    return DistrictResults(
        districts,
        np.bincount(districts.of_crash[districts.of_crash >= 0], minlength=count),
        _quality(analysis, rows[judged], district[judged], count, progress.part(0.7, 1)),
        tally,
        departure,
        verdicts(departure.z, discoveries(departure.z)),
        values,
        size,
        ratio(np.hstack(sums), size * (size >= LEAST_FOR_MEAN)),
        value_tally,
        local,
        verdicts(local.z, discoveries(local.z) & itself),
    )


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
