"""Safety performance functions: the crashes that a site of its kind usually has.

log predicted = b0 + b1 log traffic + b2 log length + covariates + log years
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..design import Covariate, Design, Term
from ..errors import InputError
from ..limits import MAX_COVARIATE_CLASSES
from ..progress import SILENT, Progress
from ..regression import (
    EXACTLY_COLLINEAR,
    Coefficient,
    Dropped,
    coefficient_table,
    drop_collinear,
    quadratic_form,
)
from .negative_binomial import LEAST_DISPERSION, CountFit, fit_counts
from .own_function import own_log_means
from .sites import Rows, Unit

TRAFFIC, LENGTH, ALL_SITES = "AADT", "length", "All sites"
FEWEST_SITES, FEWEST_CRASHES = 10, 10
SMALLEST_GROUP = 30
"""Both in sites and in crashes."""
_MARKS = ("known", "unknown")
_FLAT, _RARE_CLASS_PRECISION = 0.01, 4.0


@dataclass(frozen=True)
class FunctionSettings:
    """The form of the function, and the parts of it that are given and not fitted."""

    proportional: bool = False
    """Fix the length's coefficient at 1."""
    unit: Unit = Unit.KILOMETRES
    own: Mapping[str, float] = field(default_factory=dict)
    """The user's coefficients by lower-case name, in place of fitted ones."""
    calibration: float | None = None
    dispersion: float | None = None


@dataclass(frozen=True)
class Function:
    """The safety performance function of one reference group."""

    group: str
    sites: int
    crashes: int
    coefficients: list[Coefficient]
    """For one year."""
    dropped: list[Dropped]
    dispersion: float
    log_likelihood: float
    calibration: float | None = None


@dataclass(frozen=True)
class Functions:
    """Every group's function, and what they predict for each row."""

    functions: list[Function]
    predicted: Floats
    dispersion: Floats
    log_variance: Floats
    dispersion_variance: Floats
    """All by row. The variances are how unsure the fit is of log predicted, and of k."""
    small_groups: list[str]
    """They use the function of all sites."""


def fit_functions(rows: Rows, settings: FunctionSettings, progress: Progress = SILENT) -> Functions:
    """One for each reference group. Small groups share the function of all sites."""
    used = rows.usable[0]
    if not used.any():
        raise InputError("No feature has both a crash count and a length above zero.")
    if settings.calibration is not None and not (settings.own and settings.calibration > 0):
        raise InputError("CALIBRATION must be above zero, and goes with your own COEFFICIENTS.")
    if settings.own and not rows.stated_years:
        raise InputError("Your own function gives crashes a year, so set YEARS too.")
    sites, crashes = _size(rows, used)
    nothing_to_fit = settings.calibration and settings.dispersion is not None
    if not nothing_to_fit and (sites < FEWEST_SITES or crashes < FEWEST_CRASHES):
        raise InputError(
            f"There are {sites:,} sites with {crashes:,} crashes, and a safety performance "
            f"function needs at least {FEWEST_SITES} with {FEWEST_CRASHES}. Add sites or years, "
            "or give COEFFICIENTS, CALIBRATION and OVERDISPERSION."
        )
    groups = reference_groups(rows)
    large = {name: g for name, g in groups.items() if min(_size(rows, g)) >= SMALLEST_GROUP}
    rest = rows.predictable.copy()
    for members in large.values():
        rest &= ~members
    jobs = [(name, members, members) for name, members in large.items()]
    if rest.any():
        jobs.append((ALL_SITES, rows.predictable, rest))

    jobs = [job for whole in jobs for job in _split_by_traffic(rows, *whole, settings)]

    functions, by_row = [], np.full((4, len(rows)), np.nan)
    for done, (name, members, served) in enumerate(jobs):
        waiting = progress.held(done / len(jobs))
        function, values = _fit_group(rows, name, members, settings, waiting)
        functions.append(function)
        by_row[:, served] = values[:, served[members]]
    small = sorted(set(groups) - set(large))
    return Functions(functions, by_row[0], by_row[1], by_row[2], by_row[3], small)


def reference_groups(rows: Rows) -> dict[str, Bools]:
    """The rows of each group that can be predicted. Empty labels make one group."""
    if rows.groups is None:
        return {}
    labels = np.array([label or "(empty)" for label in rows.groups], dtype=object)
    names = sorted(set(labels[rows.predictable]))
    if len(names) > MAX_COVARIATE_CLASSES:
        raise InputError(
            f"GROUP has {len(names):,} different values, and the limit is "
            f"{MAX_COVARIATE_CLASSES}. A reference group is a kind of site, such as a road class."
        )
    return {name: (labels == name) & rows.predictable for name in names}


def explanatory(rows: Rows, unit: Unit = Unit.KILOMETRES) -> list[Covariate]:
    """Traffic, length and the covariates, as far as there are any."""
    length = None if rows.length is None else rows.length / unit.in_formulas.value
    sizes = {TRAFFIC: rows.traffic, LENGTH: length}
    logged = [Covariate(name, v, log=True) for name, v in sizes.items() if v is not None]
    return [*logged, *rows.covariates]


def completed(
    covariates: list[Covariate], members: Bools
) -> tuple[list[Covariate], list[Covariate]]:
    """The members' covariates with the mean in each gap, and classes that mark those gaps."""
    filled, marks = [], []
    for whole in covariates:
        covariate = replace(whole, values=whole.values[members])
        if covariate.categorical:
            labels = np.array([label or "unknown" for label in covariate.values], dtype=object)
            filled.append(replace(covariate, values=labels))
            continue
        numbers = covariate.numbers()
        unknown = np.isnan(numbers)
        mean = 0.0 if unknown.all() else numbers[~unknown].mean()
        filled.append(Covariate(covariate.label, np.where(unknown, mean, numbers)))
        if unknown.any():
            labels = np.where(unknown, "unknown", "known").astype(object)
            marks.append(Covariate(covariate.name, labels))
    return filled, marks


def _size(rows: Rows, members: Bools) -> tuple[int, int]:
    used = rows.usable[0]
    return len(np.unique(rows.site[members[used]])), int(rows.counts[members & used].sum())


def _split_by_traffic(
    rows: Rows, name: str, members: Bools, served: Bools, settings: FunctionSettings
) -> list[tuple[str, Bools, Bools]]:
    """Sites with no traffic count differ more, so if there are enough they get their own k."""
    counted = rows.counted_traffic > 0
    halves = {f"{name}, with a traffic count": counted, f"{name}, without one": ~counted}
    if settings.own or any(min(_size(rows, members & h)) < SMALLEST_GROUP for h in halves.values()):
        return [(name, members, served)]
    return [(label, members & half, served & half) for label, half in halves.items()]


def _fit_group(
    rows: Rows, name: str, members: Bools, settings: FunctionSettings, progress: Progress
) -> tuple[Function, Floats]:
    """The function, and the four arrays of `Functions` for its members."""
    used, everything = rows.usable[0][members], explanatory(rows, settings.unit)
    counts, site = rows.counts[members][used], rows.site[members[rows.usable[0]]]
    terms, marks = completed(everything, members)
    offset, calibration = np.full(len(used), np.log(rows.years)), None
    given: list[Coefficient] = []
    if settings.own:
        if empty := [mark.name for mark in marks if "known" not in mark.values]:
            raise InputError(
                f"Your own function needs {empty[0]}, and '{name}' has no value of it."
            )
        own, given = own_log_means(settings.own, everything, terms)
        offset, terms = offset + own, []
        complete = used & np.all([mark.values == "known" for mark in marks], axis=0)
        complete = complete if rows.counts[members][complete].any() else used
        observed = rows.counts[members][complete].sum()
        calibration = settings.calibration or float(observed / np.exp(offset[complete]).sum())
        level = np.log(calibration)
    else:
        if settings.proportional and rows.length is not None:
            length = terms.pop(0 if rows.traffic is None else 1)
            offset += length.numbers()
            given = [Coefficient(length.label, 1.0, np.nan, np.nan)]
        level = np.log(counts.sum() / np.exp(offset[used]).sum())
    offset += level

    design = Design.learn(terms, used, len(used))
    gaps = (Term(mark, levels=_MARKS) for mark in marks if len(set(mark.values[used])) > 1)
    design = Design((*design.terms, *gaps), len(used))
    kept, dropped = drop_collinear(design, design.matrix()[used], EXACTLY_COLLINEAR)
    design = Design(tuple(kept), len(used))
    # A class that only uncounted rows have is taken as the commonest one.
    matrix = np.nan_to_num(design.matrix())
    if not settings.own and len(counts) < 3 * matrix.shape[1]:
        raise InputError(
            f"'{name}' has {len(counts):,} rows for {matrix.shape[1]} coefficients, and needs "
            "three for each. Use fewer covariates or classes."
        )
    # A class of a few sites would explain away their crashes, so its effect is held near zero.
    rare = np.array([len(np.unique(site[column != 0])) < FEWEST_SITES for column in matrix[used].T])
    precision = np.where(rare, _RARE_CLASS_PRECISION, _FLAT)
    free = slice(1 if settings.own else 0, None)
    fixed_k = None if settings.dispersion is None else max(settings.dispersion, LEAST_DISPERSION)
    fit = fit_counts(counts, matrix[used, free], offset[used], precision[free], fixed_k, progress)

    estimates, covariance = np.zeros(len(precision)), np.eye(len(precision))
    estimates[free] = fit.coefficients
    covariance[free, free] = _covariance(fit, matrix[used, free], site)
    means, k = np.exp(offset + matrix @ estimates), fit.dispersion
    log_variance = quadratic_form(matrix[:, free], covariance[free, free])
    k_variance = 0.0 if fixed_k else 2 / np.square(means / (1 + k * means))[used].sum()
    estimates[0] += level
    table = coefficient_table(design, estimates, covariance, 10**9)[free]
    coefficients = given + table if settings.own else table + given
    if not (rows.counted_traffic[members] > 0).any():
        dropped = [term for term in dropped if term.covariate != f"ln({TRAFFIC})"]
    size = _size(rows, members)
    function = Function(name, *size, coefficients, dropped, k, fit.log_likelihood, calibration)
    return function, np.array(np.broadcast_arrays(means, k, log_variance, k_variance))


def _covariance(fit: CountFit, matrix: Floats, site: Ints) -> Floats:
    """The years of one site are not independent, which the sandwich estimate allows for."""
    if len(np.unique(site)) == len(site):
        return fit.covariance
    scores = np.zeros((site.max() + 1, matrix.shape[1]))
    np.add.at(scores, site, fit.slopes[:, None] * matrix)
    sandwich = fit.covariance @ scores.T @ scores @ fit.covariance
    return np.asarray(sandwich + np.diag((fit.covariance - sandwich).diagonal().clip(0)))
