"""The screennetwork tool."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ..framework import covariate_parameters as covariates
from ..framework import parameters as p
from ..framework.base import Definition, Tool
from . import fields as f

if TYPE_CHECKING:
    from ...roadrisk_qgis.models.screening.screening import ScreeningSettings
    from ..framework.job import Job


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
        "and road class as a covariate."
    )
    fields = {"OUTPUT": f.RANKED}

    def define(self) -> Iterator[Definition]:
        yield p.layer("INPUT", "Sites", "Segments, junction points or a plain table.", p.ANY_TABLE)
        yield p.field(
            "COUNT",
            "Crash count",
            "Whole numbers, such as the field crashes, and not a weighted total.",
        )
        yield p.field(
            "AADT",
            "Traffic",
            "Vehicles per day; for junctions, those entering. Empty or 0 is not counted.",
            optional=True,
        )
        yield p.number(
            "YEARS",
            "Years",
            "How many years each feature's count covers. Crash rates need it. By default "
            "the years that Count crashes on roads recorded; failing that, 1 with a site id.",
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
            "The sites, with their fields, their excess and their rank.",
            p.ANY_TABLE,
        )
        yield from p.report_outputs()
        yield p.number_output("DISPERSION", "Overdispersion k of the function")

    def execute(self, job: "Job") -> Mapping[str, object]:
        from ...roadrisk_qgis.models.screening.checks import check_screening
        from ...roadrisk_qgis.models.screening.screening import screen
        from .inputs import later_counts, read_sites
        from .layers import ranked_layer
        from .report import screening_report

        settings, count, label = _settings(job), job.text("COUNT"), job.text("LABEL")
        table, rows = read_sites(job, job.step("Reading", 0, 0.2))
        later, account = later_counts(job, table), table.note(count).account
        job.rests_on(table, count, job.text("HOLDOUT"))

        result = screen(rows, settings, job.step("Fitting", 0.2, 0.7))
        checks = check_screening(result, later)

        writing = job.step("Writing", 0.7, 1)
        job.outputs.features("OUTPUT", *ranked_layer(table, result, account), writing.part(0, 0.6))
        names = table.columns[label].labels() if label else None
        report = screening_report(result, checks, table.ids, names, "" if account else count)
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


def _settings(job: "Job") -> "ScreeningSettings":
    from ...roadrisk_qgis.models.screening.functions import FunctionSettings
    from ...roadrisk_qgis.models.screening.own_function import parse_coefficients
    from ...roadrisk_qgis.models.screening.screening import ScreeningSettings
    from .inputs import length_unit

    function = FunctionSettings(
        proportional=job.choice("LENGTH_TERM", [False, True]),
        unit=length_unit(job),
        own=parse_coefficients(job.text("COEFFICIENTS")),
        calibration=job.optional_number("CALIBRATION"),
        dispersion=job.optional_number("OVERDISPERSION"),
    )
    network = job.choice("METHOD", [True, False])
    return ScreeningSettings(function, network, job.number("TOLERANCE"), job.number("MIN_LENGTH"))
