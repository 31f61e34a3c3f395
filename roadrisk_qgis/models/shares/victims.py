"""A table of victims by class: its checks, and its rows as the models take them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np

from ..arrays import Bools, Floats, Ints, Labels
from ..design import Covariate, Design, Term, describe_left_out, usable_rows
from ..errors import InputError
from ..limits import MAX_SHARE_AREAS, MAX_SHARE_CLASSES, MAX_SHARE_COEFFICIENTS, MAX_SHARE_ROWS
from ..regression import EXACTLY_COLLINEAR, Dropped, drop_collinear
from ..severe import default_severe
from .gaussian import Layout
from .structure import ShareModel, ShareRows, Structure

MIN_ROWS = 4
_MOST_TIME_EFFECTS = 360
_MOST_LINKS = 40_000_000
"""Between the areas' effects and the others, which is what takes memory."""


@dataclass(frozen=True)
class Victims:
    """The input's counts by class, with each row's covariates, area and period."""

    classes: Sequence[str]
    counts: Floats
    """Classes by rows, NaN where unknown."""
    reference: int = 0
    stated_severe: Sequence[int] = ()
    covariates: Sequence[Covariate] = ()
    reference_levels: Mapping[str, str] = field(default_factory=dict)
    area: Ints | None = None
    """-1 for none."""
    area_labels: Labels | None = None
    time: Floats | None = None
    time_labels: Labels | None = None
    surely_counts: bool = False

    @property
    def severe(self) -> Sequence[int]:
        """The positions in `classes` of those whose joint share is mapped."""
        return self.stated_severe or default_severe(len(self.classes))

    @property
    def ratio_names(self) -> list[str]:
        """Each log-ratio, as ln(class / reference)."""
        reference, *others = (self.classes[k] for k in self.order)
        return [f"ln({name} / {reference})" for name in others]

    @property
    def order(self) -> list[int]:
        """The classes as the models have them: the reference first."""
        return [self.reference, *(k for k in range(len(self.classes)) if k != self.reference)]


@dataclass(frozen=True)
class Prepared:
    """The table after its checks, with its design matrix and its rows in the models' order."""

    victims: Victims
    design: Design
    dropped: list[Dropped]
    places: Ints
    """Where each of `rows` is in the table."""
    rows: ShareRows
    """The rows of the fit, then those that are only predicted; both in an order of their own."""
    fitted: int
    left_out: dict[str, int]
    times: Floats
    are_counts: bool

    @property
    def rows_with_zeros(self) -> int:
        """How many rows of the fit have a class without a victim."""
        return int((self.rows.counts[:, : self.fitted] == 0).any(axis=0).sum())

    @property
    def repeats_periods(self) -> bool:
        """Whether any period has several rows."""
        times = self.victims.time
        return times is not None and len(np.unique(times[self.places])) < len(self.places)

    def layout(self, model: ShareModel, dispersion: float = 1.0) -> Layout:
        """A model's structure on the rows of the fit, with the effects that they can support."""
        rows, of_counts = self.rows.take(slice(self.fitted)), model is ShareModel.COUNTS
        areas = int(self.rows.area.max()) + 1
        # An area with a single row has that row's effect, and no other.
        repeated = of_counts and 1 < areas < len(self.rows)
        varies = of_counts and np.ptp(rows.step) > 0
        change, times = self.design.to_user_units(), self.times if varies else np.empty(0)
        ratios = len(rows.counts) - 1
        return Layout(
            Structure(model, ratios, change, areas if repeated else 0, times, dispersion), rows
        )


def prepare(victims: Victims, model: ShareModel) -> Prepared:
    """Check the counts, leave out the rows with gaps, and sort the rest by their content."""
    counts, size = victims.counts, victims.counts.shape[1]
    if not 2 <= len(counts) <= MAX_SHARE_CLASSES:
        raise InputError(f"CLASSES needs 2 to {MAX_SHARE_CLASSES} fields, and has {len(counts)}.")
    if size > MAX_SHARE_ROWS:
        raise InputError(f"The table has {size:,} rows, and the limit is {MAX_SHARE_ROWS:,}.")
    area = np.zeros(size, dtype=np.int64) if victims.area is None else victims.area
    time = np.zeros(size) if victims.time is None else victims.time
    gaps = [{"no area id": area < 0, "no period": np.isnan(time)}]
    gaps += [covariate.gaps() for covariate in victims.covariates]
    blanks = {"an empty count": np.isnan(counts).any(axis=0), "no victims": counts.sum(axis=0) == 0}
    usable, left_out = usable_rows([*gaps, blanks], size)
    _require_rows(int(usable.sum()), MIN_ROWS, left_out)
    are_counts = _check_counts(victims, counts[:, usable], model)
    design, dropped = _design(victims, usable)
    matrix = design.matrix()
    _require_rows(int(usable.sum()), matrix.shape[1] + 2, left_out)

    places = np.flatnonzero(usable_rows(gaps, size)[0] & np.isfinite(matrix).all(axis=1))
    known = np.where(usable, counts, 0)
    content = np.column_stack([~usable, area, time, matrix.round(9), known.T])[places]
    key = np.unique(content, axis=0, return_inverse=True)[1].ravel()
    places, key = places[np.argsort(key)], np.sort(key)
    area = np.unique(area[places], return_inverse=True)[1]
    ratios = len(counts) - 1
    times, step = _time_steps(time[places], _MOST_TIME_EFFECTS // ratios)
    areas, links = area.max() + 1, ratios**2 * (matrix.shape[1] + len(times))
    if areas < len(area) and areas > (most := min(MAX_SHARE_AREAS, _MOST_LINKS // links)):
        raise InputError(
            f"There are {areas:,} areas, and with these classes, covariates and periods the limit "
            f"is {most:,}."
        )
    rows = ShareRows(known[victims.order][:, places], matrix[places], area, step, key)
    fitted = int(usable.sum())
    return Prepared(victims, design, dropped, places, rows, fitted, left_out, times, are_counts)


def _require_rows(count: int, needed: int, left_out: dict[str, int]) -> None:
    if count < needed:
        others = f" Left out: {describe_left_out(left_out)}." if left_out else ""
        raise InputError(
            f"There are too few rows: {count} can be used, and this model needs {needed}. Count "
            f"by more areas or periods, or choose fewer covariates.{others}"
        )


def _check_counts(victims: Victims, counts: Floats, model: ShareModel) -> bool:
    """Whether the values are counts. Shares do for the log-ratio models, if none is 0."""
    totals = counts.sum(axis=0)
    for name, own in zip(victims.classes, counts, strict=True):
        if not own.any():
            raise InputError(
                f"The class {name} never occurs: it is 0 in every row, so its share cannot be "
                "modelled. Leave it out of CLASSES."
            )
        if len(counts) > 2 and np.allclose(2 * own, totals):
            raise InputError(f"{name} is the total of the other classes. Leave it out of CLASSES.")
    percentages = not victims.surely_counts and (np.abs(totals - 100) <= len(counts) / 2).all()
    if not (counts % 1).any() and not percentages:
        return True
    if model is not ShareModel.COUNTS and counts.all():
        return False
    cause = "Every row adds up to about 100, so CLASSES seem to hold shares in percent."
    cure = " If these are counts, set SURELY_COUNTS."
    if (counts % 1).any():
        which, row = np.argwhere(counts % 1)[0]
        cause = f"{victims.classes[which]} has {counts[which, row]:g}, so it holds shares or rates."
        cure = ""
    raise InputError(
        f"{cause} Counts of people are needed, because a share of 20 victims is less sure than one "
        f"of 3,000. Only the log-ratio models take shares, and only if none is 0.{cure}"
    )


def _design(victims: Victims, usable: Bools) -> tuple[Design, list[Dropped]]:
    design = Design.learn(victims.covariates, usable, len(usable))
    terms = {term.covariate.name.lower(): term for term in design.terms}
    for name, level in victims.reference_levels.items():
        if name.lower() not in terms or not terms[name.lower()].levels:
            raise InputError(f"REFERENCE_LEVELS names {name}, which is not a covariate of classes.")
        terms[name.lower()] = _with_reference(terms[name.lower()], level)
    design = replace(design, terms=tuple(terms.values()))
    count = len(design.column_labels) * (len(victims.classes) - 1)
    if count > MAX_SHARE_COEFFICIENTS:
        raise InputError(
            f"The covariates need {count:,} coefficients, and the limit is "
            f"{MAX_SHARE_COEFFICIENTS}."
        )
    if usable.sum() < len(design.column_labels) + 2:
        return design, []
    kept, dropped = drop_collinear(design, design.matrix()[usable], EXACTLY_COLLINEAR)
    return replace(design, terms=tuple(kept)), dropped


def _with_reference(term: Term, level: str) -> Term:
    matches = [own for own in term.levels if own.casefold() == level.casefold()]
    if not matches:
        known = ", ".join(sorted(term.levels))
        raise InputError(f"{term.covariate.name} has no level '{level}'. Its levels are: {known}.")
    reference = level if level in matches else matches[0]
    return replace(term, levels=(reference, *sorted(set(term.levels) - {reference})))


def _time_steps(time: Floats, most: int) -> tuple[Floats, Ints]:
    """Each step's time, and each row's step. In a long series, neighbouring periods share one."""
    distinct, period = np.unique(time, return_inverse=True)
    together = ceil(len(distinct) / most)
    times = distinct[::together]
    typical = np.median(np.diff(times)) if len(times) > 1 else 1.0
    return (times - times[0]) / typical, period // together
