"""Smeed's law fitted to each group of a table, with forecasts for the rows that have no deaths."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, Labels
from ..design import usable_rows
from ..errors import InputError
from ..limits import MAX_SMEED_GROUPS
from ..progress import SILENT, Progress
from .checks import Check, Trials, back_test, judge, leave_one_out
from .law import LEAST_SPREAD, MIN_ROWS, Form, Line, classic, deaths_from

ZERO_DEATHS = 0.5
"""Stands for 0, which has no logarithm. Leaving those rows out would raise the whole line."""
_MOST_ZEROS = 0.25
_VEHICLES_PER_PERSON = 0.001, 3.0


@dataclass(frozen=True)
class Records:
    """A value per row, NaN or None where missing. Vehicles and population are positive."""

    deaths: Floats
    vehicles: Floats
    population: Floats
    year: Floats | None = None
    group: Labels | None = None


@dataclass(frozen=True)
class GroupFit:
    """One group's line in both of its forms, and its test."""

    name: str
    rows: Ints
    """Those in the fit, by year."""
    forecast_rows: Ints
    per_vehicle: Form
    per_person: Form
    trials: Trials
    check: Check | None


@dataclass(frozen=True)
class SmeedFit:
    """Every group's fit, and each row's expected deaths with their 95% prediction interval."""

    records: Records
    groups: list[GroupFit]
    classic: Floats
    """NaN throughout if vehicles and population are plainly not both head counts."""
    fitted: Floats
    low: Floats
    high: Floats
    extrapolated: Bools
    """Vehicles per person lie outside the range that the line was fitted to."""
    is_series: bool
    """Whether each group has one row a year."""
    check: Check | None
    left_out: dict[str, int]

    @property
    def forecast_rows(self) -> Ints:
        """The rows that have a prediction and no deaths, group by group."""
        return np.concatenate([group.forecast_rows for group in self.groups])

    @property
    def used_rows(self) -> Ints:
        """The rows that the lines were fitted to, group by group."""
        return np.concatenate([group.rows for group in self.groups])

    @property
    def observed_ratio(self) -> Floats:
        """Each row's deaths over its fitted deaths."""
        return self.records.deaths / np.maximum(self.fitted, 1e-9)

    @property
    def fitted_error(self) -> float:
        """sum |fitted - deaths| / sum deaths, over the rows of the fit."""
        return self._error(self.fitted)

    @property
    def classic_error(self) -> float:
        """The same for the classic law."""
        return self._error(self.classic)

    @property
    def classic_ratio(self) -> float:
        """The classic law's deaths over the observed ones, in all the rows of the fit."""
        return float(self.classic[self.used_rows].sum() / self.records.deaths[self.used_rows].sum())

    def _error(self, expected: Floats) -> float:
        observed = self.records.deaths[self.used_rows]
        return float(np.abs(expected[self.used_rows] - observed).sum() / observed.sum())


def fit_smeed(records: Records, progress: Progress = SILENT) -> SmeedFit:
    """Fit ln(F/P) = ln alpha + beta ln(V/P) to each group, and test it on rows held out."""
    size, population = len(records.deaths), records.population
    motorisation = np.log(records.vehicles / population)
    gaps = {"no vehicles or no population": np.isnan(motorisation)}
    if records.group is not None:
        gaps["no group"] = ~records.group.astype(bool)
    predictable = usable_rows([gaps], size)[0]
    gaps["no deaths given"] = np.isnan(records.deaths)
    if records.year is not None:
        gaps["no year"] = np.isnan(records.year)
    usable, left_out = usable_rows([gaps], size)
    _refuse_totals(records, usable)

    deaths = np.where(records.deaths == 0, ZERO_DEATHS, records.deaths)
    members = _members(records, predictable)
    known = {name: rows[usable[rows]] for name, rows in members.items()}
    faults = {name: _fault(records.deaths[r], motorisation[r]) for name, r in known.items()}
    if all(faults.values()):
        raise _nothing_to_fit(records, known, faults)
    year = records.year
    if year is not None and any(len(np.unique(year[rows])) < len(rows) for rows in known.values()):
        year = None

    bands, extrapolated = np.full((3, size), np.nan), np.zeros(size, dtype=bool)
    groups, unfitted = [], Counter[str]()
    for done, (name, rows) in enumerate(known.items()):
        progress(done / len(known))
        if faults[name]:
            unfitted[f"a group that has {faults[name]}"] += len(rows)
            continue
        line = Line(motorisation[rows], np.log(deaths[rows] / population[rows]))
        every, seen = members[name], motorisation[rows]
        centre, reach = line.predict(motorisation[every])
        bands[:, every] = deaths_from(centre + np.outer([0, -1, 1], reach), population[every])
        extrapolated[every] = (motorisation[every] < seen.min()) | (
            motorisation[every] > seen.max()
        )
        if year is None:
            trials = leave_one_out(rows, line, motorisation, deaths, population)
        else:
            trials = back_test(rows, year, motorisation, deaths, population)
        ahead, forms = (
            every[np.isnan(deaths[every])],
            (line.form(per_vehicle=True), line.form(per_vehicle=False)),
        )
        groups.append(GroupFit(name, rows, ahead, *forms, trials, judge([trials], deaths, year)))

    least, most = _VEHICLES_PER_PERSON
    head_counts = least <= np.exp(np.median(motorisation[predictable])) <= most
    return SmeedFit(
        records=records,
        groups=groups,
        classic=classic(records.vehicles, population) if head_counts else np.full(size, np.nan),
        fitted=bands[0],
        low=bands[1],
        high=bands[2],
        extrapolated=extrapolated,
        is_series=year is not None,
        check=judge([group.trials for group in groups], deaths, year),
        left_out=left_out | dict(+unfitted),
    )


def _members(records: Records, predictable: Bools) -> dict[str, Ints]:
    """Each group's rows by year. Names that differ only in letter case are one group."""
    rows = np.flatnonzero(predictable)
    if records.year is not None:
        rows = rows[np.argsort(records.year[rows], kind="stable")]
    if records.group is None:
        return {"": rows}
    found: dict[str, list[int]] = {}
    for row in rows.tolist():
        found.setdefault(records.group[row].casefold(), []).append(row)
    if len(found) > MAX_SMEED_GROUPS:
        raise InputError(f"GROUP has {len(found):,} groups, and the limit is {MAX_SMEED_GROUPS:,}.")
    return {min(records.group[found[key]]): np.array(found[key]) for key in sorted(found)}


def _fault(deaths: Floats, motorisation: Floats) -> str:
    if len(deaths) < MIN_ROWS:
        return f"too few rows (a fit needs {MIN_ROWS} with deaths, vehicles and population)"
    if motorisation.std() <= LEAST_SPREAD:
        return "the same vehicles per person in every row, which gives no slope"
    if (deaths == 0).mean() > _MOST_ZEROS:
        return f"0 deaths in over {_MOST_ZEROS:.0%} of its rows (Bayesian rates suits small counts)"
    return ""


def _nothing_to_fit(records: Records, known: dict[str, Ints], faults: dict[str, str]) -> InputError:
    if not known:
        return InputError("No row has a group, vehicles and population.")
    name = max(known, key=lambda name: len(known[name]))
    fault = f"has {faults[name]}. Usable rows: {len(known[name]):,}."
    if records.group is None:
        return InputError(f"The table {fault}")
    return InputError(
        f"No group can be fitted. The largest, '{name}', {fault} To compare places with each "
        "other, leave GROUP empty."
    )


def _refuse_totals(records: Records, usable: Bools) -> None:
    """A spreadsheet's last line would otherwise be fitted as a huge place."""
    if usable.sum() > MIN_ROWS:
        table = np.column_stack([records.deaths, records.vehicles, records.population])[usable]
        totals = np.isclose(2 * table, table.sum(axis=0), rtol=1e-6).all(axis=1)
        if totals.any():
            row = np.flatnonzero(usable)[totals][0]
            raise InputError(f"Row {row + 1} is the total of the other rows. Remove it.")
