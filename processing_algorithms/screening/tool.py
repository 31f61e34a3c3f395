"""The screennetwork tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ...roadrisk_qgis.models.errors import InputError
from ..framework import covariate_parameters as covariates
from ..framework import parameters as p
from ..framework.base import Definition, Tool

if TYPE_CHECKING:
    from ...roadrisk_qgis.layers.reading import InputTable
    from ...roadrisk_qgis.models.screening.screening import ScreeningSettings
    from ...roadrisk_qgis.models.screening.sites import Rows, Unit
    from ..framework.job import Job

_FIELDS = ("COUNT", "AADT", "LENGTH", "SITE_ID", "GROUP", "HOLDOUT")


class ScreenNetwork(Tool):
    tool_id = "screennetwork"
    title = "Screen the network"
    group_id = "hotspots"
    keywords = (
        "screening, ranking, empirical Bayes, safety performance function, SPF, HSM, black spots, "
        "excess, critical rate, junctions, intersections"
    )
    explanation = (
        "Ranks segments or junctions by how many more crashes they have than similar sites.",
        "A safety performance function predicts each site's crashes from its traffic, length and "
        "kind. The site's own record is then weighed against that, so that a few unlucky years "
        "do not put it on the list.",
        "Empirical Bayes is the Highway Safety Manual's method. The network model also learns "
        "from neighbouring roads, and gives the same answer where they have nothing to tell. "
        "Sites with no traffic count are kept.",
    )
    example = (
        "on the output of Count crashes on roads, choose crashes as the count, the traffic field, "
        "the number of years, and road class as a covariate."
    )

    def define(self) -> Iterator[Definition]:
        yield p.layer("INPUT", "Sites", "Segments, junction points or a plain table.", p.ANY_TABLE)
        yield p.field("COUNT", "Crash count", "Whole numbers, such as the field crashes.")
        yield p.field(
            "AADT",
            "Traffic",
            "Vehicles per day; for junctions, those entering. Empty or 0 is not counted.",
            optional=True,
        )
        yield p.number(
            "YEARS",
            "Years",
            "How many years each feature's count covers. Crash rates need it. With a site id, "
            "it is 1 by default.",
            least=0.01,
        )
        yield p.field(
            "LENGTH",
            "Length",
            "By default that of the lines. A table of segments needs it.",
            optional=True,
        )
        yield p.choice(
            "LENGTH_UNIT",
            "Unit of length",
            "That of the length field. With miles or feet the function takes miles, else km.",
            ["Metres", "Kilometres", "Miles", "Feet"],
        )
        yield covariates.plain(
            "What makes sites comparable, such as road class or legs. Leave out what you might "
            "treat: its crashes would count as normal."
        )
        yield covariates.logarithmic()
        yield covariates.coded()
        yield p.field(
            "GROUP",
            "Reference group",
            "Each kind of site gets a function of its own. Small groups share one.",
            optional=True,
        )
        yield p.field(
            "SITE_ID",
            "Site id",
            "For a row per site and year: rows with the same value are ranked as one site.",
            optional=True,
        )
        yield p.choice(
            "METHOD",
            "Method",
            "The network model needs lines. Points and tables get empirical Bayes.",
            ["Network", "Empirical Bayes"],
        )
        yield p.field(
            "HOLDOUT",
            "Crashes of later years",
            "Not used in the fit. The report shows how well each method predicts them.",
            optional=True,
        )
        yield from p.advanced(*_advanced_parameters())
        yield p.features_output(
            "OUTPUT",
            "Ranked sites",
            "The input's fields, then predicted, expected, exp_lo, exp_hi, excess, p_excess, "
            "score, rank, risk_class, rate and crit_rate.",
            p.ANY_TABLE,
        )
        yield from p.report_outputs()
        yield p.number_output("DISPERSION", "Overdispersion k of the function")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.screening.checks import check_holdout
        from ...roadrisk_qgis.models.screening.screening import screen
        from ...roadrisk_qgis.models.whole_counts import whole_counts
        from .layers import ranked_layer
        from .report import screening_report

        settings = _settings(job)
        table, rows = _read(job)
        holdout, label = job.text("HOLDOUT"), job.text("LABEL")
        later = whole_counts(table.columns[holdout]) if holdout else None

        result = screen(rows, settings, job.step("Fitting", 0.2, 0.7))
        check = None if later is None else check_holdout(result, later)

        writing = job.step("Writing", 0.7, 1)
        job.outputs.features("OUTPUT", *ranked_layer(table, result), writing.part(0, 0.6))
        names = table.columns[label].labels() if label else None
        report = screening_report(result, check, table.ids, names)
        job.outputs.report(report, writing.part(0.6, 1))
        return {"DISPERSION": result.dispersion}


def _advanced_parameters() -> Iterator[p.Parameter]:
    yield p.field(
        "LABEL", "Name in the report", "Such as the street, for the list of sites.", optional=True
    )
    yield p.choice(
        "LENGTH_TERM",
        "Effect of length",
        "Proportional is the manual's form. It underpredicts short segments that end at junctions.",
        ["Fitted", "Proportional"],
    )
    yield p.metres(
        "MIN_LENGTH",
        "Rank as at least",
        "A shorter segment is ranked as if it were this long, so that slivers do not lead.",
        default=100,
    )
    yield p.tolerance()
    yield p.text(
        "COEFFICIENTS",
        "Your own function",
        "Coefficients of log crashes a year, like: intercept = -8.2; aadt = 1.05; length = 1. "
        "Name each covariate by its field.",
    )
    yield p.number(
        "CALIBRATION",
        "Calibration factor",
        "Multiplies your own function. By default observed over predicted crashes.",
        least=0,
    )
    yield p.number("OVERDISPERSION", "Overdispersion k", "Fitted if not set.", least=0)
    yield p.seed()


def _unit(job: "Job") -> "Unit":
    from ...roadrisk_qgis.models.screening.sites import Unit

    return job.choice("LENGTH_UNIT", list(Unit))


def _settings(job: "Job") -> "ScreeningSettings":
    from ...roadrisk_qgis.models.screening.functions import FunctionSettings
    from ...roadrisk_qgis.models.screening.own_function import parse_coefficients
    from ...roadrisk_qgis.models.screening.screening import ScreeningSettings

    function = FunctionSettings(
        proportional=job.choice("LENGTH_TERM", [False, True]),
        unit=_unit(job),
        own=parse_coefficients(job.text("COEFFICIENTS")),
        calibration=job.optional_number("CALIBRATION"),
        dispersion=job.optional_number("OVERDISPERSION"),
    )
    network = job.choice("METHOD", [True, False])
    return ScreeningSettings(function, network, job.number("TOLERANCE"), job.number("MIN_LENGTH"))


def _read(job: "Job") -> tuple["InputTable", "Rows"]:
    import shapely

    from ...roadrisk_qgis.models.screening.sites import Rows, stated_lengths
    from ...roadrisk_qgis.models.whole_counts import whole_counts

    count, aadt, length, site, group, later = names = [job.text(name) for name in _FIELDS]
    explaining = {name.lower() for name in (aadt, length, group, *covariates.fields(job)) if name}
    if leaks := explaining & {count.lower(), later.lower()}:
        raise InputError(f"'{min(leaks)}' holds the crashes, so it cannot also explain them.")
    wanted, reading = (
        [*names, job.text("LABEL"), *covariates.fields(job)],
        job.step("Reading", 0, 0.2),
    )
    table: InputTable
    lines = metres = None
    if job.geometry_type("INPUT") in (Qgis.GeometryType.Line, Qgis.GeometryType.Unknown):
        table = layer = job.read("INPUT", reading, wanted)
        if (is_line := shapely.get_dimensions(layer.geometry) == 1).any():
            lines = layer.geometry.copy()
            lines[~is_line] = None
            metres = shapely.length(lines)
    else:
        table = job.read_table("INPUT", reading, wanted)
    columns = table.columns
    rows = Rows(
        counts=whole_counts(columns[count]),
        stated_years=job.optional_number("YEARS") or (1.0 if site else None),
        traffic=columns[aadt].amounts() if aadt else None,
        length=stated_lengths(columns[length], _unit(job), lines) if length else metres,
        covariates=tuple(covariates.read(job, table)),
        groups=columns[group].labels() if group else None,
        site_ids=columns[site].labels() if site else None,
        lines=lines,
    )
    return table, rows
