"""Working out an input's lineage, and the account of the crashes that a tool counts."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas
from qgis.core import QgsVectorLayer

from ...roadrisk_qgis.layers.reading import InputTable
from ...roadrisk_qgis.layers.records import stored_record
from ...roadrisk_qgis.models import clock
from ...roadrisk_qgis.models.arrays import Bools, Floats
from ...roadrisk_qgis.models.dates import FIRST_YEAR, LAST_YEAR, parse_dates, years_and_months
from ...roadrisk_qgis.models.errors import InputError
from ...roadrisk_qgis.models.lineage import Account, FieldNote, Lineage, Role
from ...roadrisk_qgis.models.years import years_covered
from .provenance import conditions_of, title_of

_OF_THE_CRASH = "(?:(?:crash|accident|collision|acc)[ _]?)?"
_CALENDAR = {
    "year": rf"{_OF_THE_CRASH}year|ujahr|vuosi",
    "month": rf"{_OF_THE_CRASH}month|umonat|kk",
    "date": rf"{_OF_THE_CRASH}date(?:[ _]?time)?",
}
"""Only names that can mean nothing else: a vehicle's year would give a wrong rate in silence."""


def lineage_of(layer: QgsVectorLayer, value: object, warn: Callable[[str], None]) -> Lineage:
    """With a note for each field, and the layer's own filter and selection. `value` names it."""
    stored, title = Lineage(), title_of(layer)
    if record := stored_record(layer):
        try:
            stored = Lineage.from_json(record)
        except InputError as error:
            warn(f"The record of how '{title}' was made is not used, because {error}.")
    recorded = {name.lower(): note for name, note in stored.fields.items()}
    fields = {
        field.name(): recorded.get(field.name().lower()) or FieldNote.of_comment(field.comment())
        for field in layer.fields()
    }
    if stored.rows and not layer.subsetString() and stored.features != layer.featureCount():
        stored = Lineage()  # Another program has changed or replaced the crashes since.
    rows = stored.rows or Account(stored.sources or (title,))
    conditions = conditions_of(layer, value)
    for condition in conditions:
        rows = rows.where(condition)
    if conditions:
        fields = {
            name: replace(
                note, account=note.account and note.account.on_features(conditions), total=None
            )
            for name, note in fields.items()
        }
    return Lineage(stored.sources or (title,), rows, fields, conditions=tuple(conditions))


def checked(table: InputTable, title: str, warn: Callable[[str], None]) -> Lineage:
    """The table's lineage, without its accounts if a field no longer adds up as was recorded."""
    for name in table.columns:
        if (recorded := table.note(name).total) is None:
            continue
        found = float(pandas.to_numeric(table.data[name], errors="coerce").sum())
        # Some formats keep only a few decimals.
        if not math.isclose(found, recorded, rel_tol=1e-4, abs_tol=1e-6):
            warn(
                f"'{name}' of {table.title} adds up to {found:,.8g}, and its record says "
                f"{recorded:,.8g}. The layer was changed or replaced since, so its recorded "
                "sources, filters, years and losses are not used."
            )
            notes = table.lineage.fields.items()
            fields = {n: replace(note, account=None, total=None) for n, note in notes}
            return replace(table.lineage, sources=(title,), rows=None, fields=fields)
    return table.lineage


def require_own_count(note: FieldNote, field: str, parameter: str) -> None:
    start = f"{parameter} needs each feature's own count, but '{field}'"
    if note.copied:
        raise InputError(
            f"{start} was copied whole onto each piece when the roads were cut, so a road's total "
            "would count once for every piece. Run Count crashes on roads on the pieces, and "
            "choose its field crashes; or use the roads as they were before they were cut."
        )
    if note.role is Role.WEIGHTED_TOTAL:
        raise InputError(
            f"{start} is a weighted total, in which one crash can count as hundreds. To rank by "
            "severity, run Count crashes on roads with a filter for the fatal and serious crashes, "
            "and choose its field crashes."
        )
    if note.role in (Role.MODEL_OUTCOME, Role.FROM_CRASHES):
        raise InputError(f"{start} is an estimate or a ratio. Choose a count, such as crashes.")


def calendar_fields(names: Sequence[str]) -> dict[str, str]:
    """The fields that surely hold a crash's year, month and date."""
    found = {}
    for part, pattern in _CALENDAR.items():
        fitting = [name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)]
        if fitting:
            found[part] = min(fitting, key=len)
    if "year" in found and "month" in found:
        found.pop("date", None)
    return found


def account_of(crashes: InputTable, counted: Bools) -> Account:
    """The layer's account, with the years of the counted crashes where their fields tell them."""
    account = crashes.lineage.rows or Account(crashes.lineage.sources)
    with suppress(InputError):
        if dated := _years_and_months(crashes):
            years, duration = years_covered(*dated, counted)
            return replace(account, years=years, duration=duration)
    return replace(account, years=(), duration=None)


def _years_and_months(crashes: InputTable) -> tuple[Floats, Floats | None] | None:
    named = {
        part: crashes.columns[name] for part, name in calendar_fields(list(crashes.columns)).items()
    }
    if "date" in named:
        with suppress(InputError):
            years, months = years_and_months(parse_dates(named["date"]))
            if np.isfinite(years).any():
                return years, months
    if "year" not in named:
        return None
    years = named["year"].numbers()
    if ((years < FIRST_YEAR) | (years > LAST_YEAR)).any():
        return None
    with suppress(InputError, KeyError):
        return years, clock.months(named["month"])
    return years, None
