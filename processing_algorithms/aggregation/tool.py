"""The aggregatecrashes tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ..framework.job import Job


class AggregateCrashes(Tool):
    tool_id = "aggregatecrashes"
    title = "Count crashes by area and period"
    group_id = "prepare"
    keywords = "aggregate, count, crashes, areas, polygons, period, time series, panel, victims"
    explanation = (
        "Counts crashes and their victims for each area and year, month, week or day.",
        "Without areas, the result is one series. A crash on a border counts once. A period with "
        "no crash gets 0, but one that the data do not cover, such as a missing year, gets NULL. "
        "A partly covered period is marked, and days says how much of it there is.",
        "The result is the input to Bayesian crash rates and to Severity shares. A table of "
        "weather or population can be joined to it on the way.",
    )
    example = (
        "count by county and year with the class severity, and join a table of each county's "
        "population by year."
    )
    fields = {"OUTPUT": f.TOTALS, "UNMATCHED": (f.REASON,)}

    def define(self) -> Iterator[Definition]:
        yield p.layer("CRASHES", "Crashes", "A point or a table row for each crash.", p.ANY_TABLE)
        yield p.layer("AREAS", "Areas", "Leave empty for one series.", p.POLYGONS, optional=True)
        yield p.field("AREA_ID", "Area id", "The areas' code or name.", "AREAS", optional=True)
        yield _crash_field(
            "CRASH_AREA_ID",
            "Area id in the crashes",
            "Joins by code, and not by place. Letter case and leading zeros do not matter.",
        )
        yield _crash_field("DATE", "Date", "A date, or text such as 2019-01-31 or 2019-01.")
        yield _crash_field("YEAR", "Year, if there is no date", "Four digits.")
        yield _crash_field("MONTH", "Month, if there is no date", "1 to 12, or English names.")
        yield p.choice(
            "PERIOD",
            "Period",
            "Weeks are ISO weeks, from Monday to Sunday.",
            ["Whole", "Year", "Month", "Week", "Day"],
        )
        yield p.text("START", "From", "Such as 2019, 2019-03 or 2019-03-15. By default all.")
        yield p.text("END", "To", "The last year, month or day to include. By default all.")
        yield _crash_field("CLASS", "Class", "Such as severity. Each value gets its own count.")
        yield p.fields("SUM_FIELDS", "Fields to sum", "Such as killed and injured.", "CRASHES")
        yield from _covariate_parameters()
        yield from p.advanced(
            _crash_field("COUNT", "Crashes in each row", "For a table that already holds totals."),
            p.flag(
                "COMPLETE",
                "The data have no gaps",
                "Every period without a crash gets 0, however unlikely that is.",
            ),
            p.flag(
                "WHOLE_PERIODS",
                "Leave partial periods empty",
                "A period that the data cover only in part gets NULL counts.",
            ),
            p.flag(
                "SHAPES",
                "Give each row its area's shape",
                "Without shapes, the result is a table, and far smaller for many periods.",
                default=True,
            ),
        )
        yield p.features_output(
            "OUTPUT",
            "Counts by area and period",
            "A row for each area and period, with the areas' fields first.",
            p.ANY_TABLE,
        )
        yield p.features_output(
            "UNMATCHED",
            "Crashes not counted",
            "The rows of CRASHES that are in no area or period.",
            p.ANY_TABLE,
            optional=True,
            by_default=False,
        )
        yield p.number_output("MATCHED_COUNT", "Rows of CRASHES that were counted")
        yield p.number_output("UNMATCHED_COUNT", "Rows of CRASHES that were not counted")

    def execute(self, job: "Job") -> Mapping[str, object]:
        import numpy as np

        from ...roadrisk_qgis.models.aggregation.counting import aggregate
        from ...roadrisk_qgis.models.aggregation.covariates import per_period
        from .accounts import notes_of
        from .inputs import read_covariate_table, read_crashes, read_timing
        from .layers import totals_layer, uncounted_layer

        timing = read_timing(job)
        table, areas, crashes = read_crashes(job, job.step("Reading the crashes", 0, 0.6))
        counting = job.step("Counting", 0.6, 0.7)
        totals, covariates = aggregate(crashes, timing, counting.part(0, 0.3)), {}
        if job.given("COVARIATE_TABLE"):
            given = read_covariate_table(job, areas, counting.part(0.3, 0.8))
            shape = crashes.area_count, totals.crashes.shape[1]
            covariates = per_period(given, totals.calendar, shape, counting.part(0.8, 1))

        write, writing = job.outputs.features, job.step("Writing", 0.7, 1)
        summed, shapes = job.fields("COVARIATE_SUMS"), job.flag("SHAPES")
        notes = notes_of(job, table, crashes, timing, totals)
        layer = totals_layer(areas, totals, covariates, summed, notes, shapes)
        write("OUTPUT", *layer, writing.part(0, 0.8))
        if job.outputs.wanted("UNMATCHED"):
            write("UNMATCHED", *uncounted_layer(table, totals), writing.part(0.8, 1))

        left_out = sum(totals.left_out.values())
        job.note(f"{len(table) - left_out:,} of {len(table):,} rows were counted.")
        for reason, count in totals.left_out.items():
            job.warn(f"Not counted, with {reason}: {count:,}.")
        for warning in totals.warnings:
            job.warn(warning)
        for name, values in covariates.items():
            if unknown := int(np.isnan(values).sum()):
                job.warn(f"{name} is NULL in {unknown:,} rows: COVARIATE_TABLE has too little.")
        return {"MATCHED_COUNT": len(table) - left_out, "UNMATCHED_COUNT": left_out}


def _crash_field(name: str, label: str, help: str) -> Definition:
    return p.field(name, label, help, of="CRASHES", optional=True)


def _covariate_parameters() -> Iterator[Definition]:
    table = "COVARIATE_TABLE"
    yield p.layer(
        table,
        "Covariate table",
        "Values by day, week, month or year, or by area, or both: weather, population, vehicles.",
        p.ANY_TABLE,
        optional=True,
    )
    yield p.fields(
        "COVARIATE_SUMS", "Covariates to sum", "Such as precipitation. Others are averaged.", table
    )
    yield from p.advanced(
        p.fields(
            "COVARIATE_MEANS", "Covariates to average", "By default all that hold numbers.", table
        ),
        p.field(
            "COVARIATE_DATE",
            "Date or year in the covariate table",
            "By default the field named like the crashes' date or year, or else date, period, "
            "week, month or year.",
            table,
            optional=True,
        ),
        p.field(
            "COVARIATE_AREA_ID",
            "Area id in the covariate table",
            "By default the field named like the area id. Without one, values hold for all areas.",
            table,
            optional=True,
        ),
    )
