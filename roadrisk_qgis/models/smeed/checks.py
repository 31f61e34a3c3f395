"""Whether the fitted law predicts unseen deaths better than a rule that needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy import special

from ..arrays import Bools, Floats, Ints
from .law import LEAST_SPREAD, MIN_ROWS, Line, deaths_from

_MOST_YEARS = 100
_LEAST_TRIALS = 3


class ForecastVerdict(Enum):
    """Whether the law's errors are below the simple rule's: significantly, just, or not at all."""

    BETTER = auto()
    UNCLEAR = auto()
    NO_BETTER = auto()


@dataclass(frozen=True)
class Trials:
    """Predictions of rows that the fit had not seen, by the law and by the simple rule."""

    rows: Ints
    law: Floats
    rule: Floats
    inside: Bools | None = None
    """Whether the deaths fell in the law's 95% prediction interval."""


@dataclass(frozen=True)
class Check:
    """The errors of the law and of the simple rule, on rows that the fit had not seen."""

    by_year: bool
    """A back-test against last year's deaths, or else leave-one-out against one common rate."""
    trials: int
    law_error: float
    """The sum of absolute errors, as a share of the deaths."""
    rule_error: float
    coverage_95: float
    verdict: ForecastVerdict

    @property
    def too_narrow(self) -> bool:
        """Whether the intervals' coverage is over two standard errors below 95%."""
        return bool(self.coverage_95 < 0.95 - 2 * np.sqrt(0.95 * 0.05 / self.trials))


def back_test(
    rows: Ints, year: Floats, motorisation: Floats, deaths: Floats, population: Floats
) -> Trials:
    """Forecast each year from the earlier ones. `rows` are one series, in order of year."""
    log_rate = np.log(deaths[rows] / population[rows])
    places, centres, reaches = [], [], []
    for place in range(max(MIN_ROWS, len(rows) - _MOST_YEARS), len(rows)):
        earlier = motorisation[rows[:place]]
        if earlier.std() > LEAST_SPREAD and year[rows[place]] - year[rows[place - 1]] == 1:
            centre, reach = Line(earlier, log_rate[:place]).predict(motorisation[rows[[place]]])
            places.append(place)
            centres.append(centre[0])
            reaches.append(reach[0])
    at, centre = np.array(places, dtype=np.int64), np.array(centres)
    law = deaths_from(centre, population[rows[at]])
    return Trials(rows[at], law, deaths[rows[at - 1]], np.abs(log_rate[at] - centre) <= reaches)


def leave_one_out(
    rows: Ints, line: Line, motorisation: Floats, deaths: Floats, population: Floats
) -> Trials:
    """Predict each place from the others. The rule is their deaths per person."""
    rows = rows[line.leverage(motorisation[rows]) < 1 - 1e-9]
    x, deaths, population = motorisation[rows], deaths[rows], population[rows]
    log_rate = np.log(deaths / population)
    missed = (log_rate - line.predict(x)[0]) / (1 - line.leverage(x))
    common = (deaths.sum() - deaths) / (population.sum() - population)
    return Trials(rows, deaths_from(log_rate - missed, population), common * population)


def judge(parts: Sequence[Trials], deaths: Floats, year: Floats | None) -> Check | None:
    """A one-sided paired t test at 5%. A year's groups share its luck, and so count as one."""
    if not sum(len(part.rows) for part in parts):
        return None
    rows = np.concatenate([part.rows for part in parts])
    law = np.abs(np.concatenate([part.law for part in parts]) - deaths[rows])
    rule = np.abs(np.concatenate([part.rule for part in parts]) - deaths[rows])
    unit = np.unique(rows if year is None else year[rows], return_inverse=True)[1]
    gains = np.bincount(unit, rule - law)
    verdict = (
        ForecastVerdict.UNCLEAR
        if gains.sum() > 1e-9 * deaths[rows].sum()
        else ForecastVerdict.NO_BETTER
    )
    if verdict is ForecastVerdict.UNCLEAR and len(gains) >= _LEAST_TRIALS:
        chance = special.stdtrit(len(gains) - 1, 0.95) * gains.std(ddof=1) / np.sqrt(len(gains))
        verdict = ForecastVerdict.BETTER if gains.mean() > chance else verdict
    inside = [part.inside for part in parts if part.inside is not None]
    coverage = float(np.concatenate(inside).mean()) if inside else np.nan
    law_error, rule_error = (float(error.sum() / deaths[rows].sum()) for error in (law, rule))
    return Check(year is not None, len(rows), law_error, rule_error, coverage, verdict)
