"""The smeed tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.reading import InputTable
    from ...roadrisk_qgis.models.smeed.forecast import Records
    from ..framework.job import Job

_FIELDS = "DEATHS", "VEHICLES", "POPULATION", "YEAR", "GROUP"
_RESULTS = {"ALPHA": "Alpha", "BETA": "Beta", "R2": "R²", "F_STATISTIC": "F statistic"}


class Smeed(Tool):
    tool_id = "smeed"
    title = "Smeed fatality forecast"
    group_id = "rates"
    keywords = "smeed, forecast, deaths, fatalities, vehicles, population, motorisation, trend"
    explanation = (
        "Fits and forecasts yearly road deaths from the numbers of vehicles and people.",
        "Give a row for each year, or for each place. Rows with vehicles and population but no "
        "deaths are forecast, with a 95% prediction interval. Polygons come back as a map of "
        "observed against expected deaths.",
        "The report first says whether the forecast would have beaten 'same as last year'. The "
        "slope describes a trend, and does not show that more vehicles save lives.",
    )
    example = (
        "to a table of ten years, add three rows with next years' planned vehicles and "
        "population and empty deaths, and read their forecast in fitted, fit_lo and fit_hi."
    )
    fields = {"OUTPUT": f.FORECAST}

    def define(self) -> Iterator[Definition]:
        yield p.layer("INPUT", "Table or areas", "A row for each year or place.", p.ANY_TABLE)
        yield p.field("DEATHS", "Deaths", "Road deaths in one year. Empty in a row to forecast.")
        yield p.field("VEHICLES", "Vehicles", "Registered vehicles, in units and not thousands.")
        yield p.field("POPULATION", "Population", "People, in units and not thousands.")
        yield p.field("YEAR", "Year", "Needed to back-test a forecast.", optional=True)
        yield p.field(
            "GROUP",
            "Fit separately for each",
            "A field such as region. Each group needs at least 4 rows with deaths.",
            optional=True,
        )
        yield from p.advanced(p.seed())
        yield p.features_output(
            "OUTPUT",
            "Expected deaths",
            "The input's rows, with their fields and expected deaths.",
            p.ANY_TABLE,
        )
        yield from p.report_outputs()
        for name, label in _RESULTS.items():
            yield p.number_output(name, f"{label} of the per-vehicle form, if there is one fit")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.smeed.forecast import fit_smeed
        from .layers import smeed_layer
        from .report import smeed_report

        table = job.read_table("INPUT", job.step("Reading", 0, 0.1), list(map(job.text, _FIELDS)))
        job.require_own_count(table, job.text("DEATHS"), "DEATHS")
        job.rests_on(table, job.text("DEATHS"))
        fit = fit_smeed(_records(job, table), job.step("Fitting", 0.1, 0.5))

        writing = job.step("Writing", 0.5, 1)
        job.outputs.features("OUTPUT", *smeed_layer(table, fit), writing.part(0, 0.5))
        job.outputs.report(smeed_report(fit), writing.part(0.5, 1))
        if len(fit.groups) > 1:
            job.note("Each group has its own coefficients, which are in the report and summary.")
            return dict.fromkeys(_RESULTS)
        return {name: getattr(fit.groups[0].per_vehicle, name.lower()) for name in _RESULTS}


def _records(job: "Job", table: "InputTable") -> "Records":
    from ...roadrisk_qgis.models.errors import InputError
    from ...roadrisk_qgis.models.smeed.forecast import Records

    names, (year, group) = list(map(job.text, _FIELDS[:3])), map(job.text, _FIELDS[3:])
    if len({name.lower() for name in names if name}) < 3:
        raise InputError("DEATHS, VEHICLES and POPULATION must be three different fields.")
    columns = [table.columns[name] for name in names]
    deaths, vehicles, population = columns[0].amounts(), columns[1].numbers(), columns[2].numbers()
    for column, values in zip(columns[1:], (vehicles, population), strict=True):
        if (values <= 0).any():
            problem = "but it must be above zero. Correct it, or empty it if it is unknown"
            raise column.refuse(int((values <= 0).argmax()), problem)
    if (deaths >= population).any():
        problem = "which is no less than its population. Give people in units, not thousands"
        raise columns[0].refuse(int((deaths >= population).argmax()), problem)
    return Records(
        deaths,
        vehicles,
        population,
        year=table.columns[year].numbers() if year else None,
        group=table.columns[group].labels() if group else None,
    )
